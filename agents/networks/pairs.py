"""The network that turns two mentions into a vector r_m."""

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.hashed import HashedEncoder
from clustercoref.agents.networks.genres import GenreVector
from clustercoref.agents.networks.pair_vectors import PairVectors, check_mention_count
from clustercoref.document import Document, Span
from clustercoref.errors import check_range
from clustercoref.traits.features import (
    MENTION_FEATURES,
    PAIR_FEATURES,
    mention_features,
    pair_features,
)
from clustercoref.traits.mentions import MentionTraits, mention_traits

# Pairs per matrix product: few enough to stay in the CPU's cache, and always as many, because
# torch compiles a kernel for each new shape.
_BLOCK = 2048


class PairNetwork(nn.Module):
    """A feed-forward network over two mentions and their pair features.

    Args:
        encoder: Gives the tokens' vectors. A HashedEncoder by default.
        mention_size: The length of a mention's vector.
        product_size: The length of the element-wise product of two mentions' projections.
        hidden_size: The width of the first layer over a pair.
        size: The length of r_m.
        dropout: On the encoder's output and on the mentions' vectors.
        genres: Whether a mention's vector takes in the document's genre.
    """

    def __init__(
        self,
        encoder: Encoder | None = None,
        mention_size: int = 256,
        product_size: int = 76,
        hidden_size: int = 128,
        size: int = 64,
        dropout: float = 0.3,
        genres: bool = False,
    ) -> None:
        super().__init__()
        for name, width in (
            ("mention", mention_size),
            ("product", product_size),
            ("hidden", hidden_size),
        ):
            check_range(f"{name}_size", width, 1)
        check_range("size", size, 2)
        check_range("dropout", dropout, 0, 1)
        self.size = size
        self.encoder = encoder or HashedEncoder()
        self.dropout = nn.Dropout(dropout)
        self.from_words = nn.Linear(3 * self.encoder.size, mention_size)
        self.from_traits = nn.Linear(MENTION_FEATURES, mention_size, bias=False)
        # As anaphor and as antecedent: a mention's own term in the first layer over a pair, and
        # its factor in the two mentions' product.
        self.terms = nn.ModuleList(nn.Linear(mention_size, hidden_size) for _ in range(2))
        self.factors = nn.ModuleList(nn.Linear(mention_size, product_size) for _ in range(2))
        self.from_pair = nn.Linear(product_size + PAIR_FEATURES, hidden_size, bias=False)
        self.pair_vector = nn.Linear(hidden_size, size - 1)
        self.pair_score = nn.Linear(size - 1, 1)
        self.alone_vector = nn.Linear(mention_size, size - 1)
        self.alone_score = nn.Linear(size - 1, 1)
        self.genre = GenreVector(mention_size) if genres else None

    def forward(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        check_mention_count(document, mentions)
        if not mentions:
            nothing = self.pair_score.weight.new_zeros(0, self.size)
            return PairVectors(nothing, nothing)
        traits = mention_traits(document, mentions)
        vectors = self._mention_vectors(document, traits)  # [mentions, mention_size]
        alone = _with_score(self.alone_vector(vectors).relu(), self.alone_score)
        return PairVectors(self._pair_vectors(vectors, traits), alone)

    def _mention_vectors(self, document: Document, traits: MentionTraits) -> Tensor:
        spans = list(map(np.arange, traits.start, traits.end))
        # One bag of tokens each for the first words, the head words and the whole spans.
        sizes = np.concatenate([np.ones(2 * len(spans), np.int64), traits.end - traits.start])
        bagged = np.concatenate([traits.start, traits.head, *spans])
        offsets, members = np.unique(bagged, return_inverse=True)
        tokens = self.encoder.at(document, offsets)
        starts = self.tensor(sizes.cumsum() - sizes)
        bags = nn.functional.embedding_bag(self.tensor(members), tokens, starts, mode="mean")
        words = torch.cat(bags.chunk(3), dim=1)
        surface = self.tensor(mention_features(traits)).float()
        hidden = self.from_words(self.dropout(words)) + self.from_traits(surface)
        if self.genre:
            hidden = hidden + self.genre(document)
        vectors: Tensor = self.dropout(nn.functional.gelu(hidden))
        return vectors

    def _pair_vectors(self, vectors: Tensor, traits: MentionTraits) -> Tensor:
        ends = np.stack(np.tril_indices(len(vectors), -1))  # [2, pairs]
        count = ends.shape[1]
        if count > _BLOCK:
            ends = np.pad(ends, ((0, 0), (0, -count % _BLOCK)))
        terms = [layer(vectors) for layer in self.terms]
        factors = [layer(vectors) for layer in self.factors]
        blocks = []
        for block in np.split(ends, range(_BLOCK, count, _BLOCK), axis=1):
            i, j = self.tensor(block)
            product = factors[0].index_select(0, i) * factors[1].index_select(0, j)
            features = self.tensor(pair_features(traits, *block)).float()
            hidden = self.from_pair(torch.cat([product, features], dim=1))  # [_BLOCK, hidden_size]
            hidden += terms[0].index_select(0, i)
            hidden += terms[1].index_select(0, j)
            blocks.append(_with_score(self.pair_vector(hidden.relu_()).relu_(), self.pair_score))
        return torch.cat(blocks)[:count]

    def tensor(self, array: np.ndarray) -> Tensor:
        """An array as a tensor on the network's device."""
        return torch.as_tensor(array, device=self.pair_score.weight.device)


def _with_score(hidden: Tensor, score: nn.Linear) -> Tensor:
    """With the score as an entry, max pooling can start out as exactly the ranker."""
    return torch.cat([hidden, score(hidden)], dim=1)
