"""The network that turns two mentions into a vector r_m."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.hashed import HashedEncoder
from clustercoref.agents.networks.blocks import over_pairs_sampled
from clustercoref.agents.networks.dropout import Dropout
from clustercoref.agents.networks.genres import GenreVector
from clustercoref.agents.networks.layouts import ALL_PAIRS_UP_TO, Layout
from clustercoref.agents.networks.pair_vectors import PairVectors, tensor_like
from clustercoref.document import Document, Span
from clustercoref.errors import InputError, check_range
from clustercoref.features.dialogue import DIALOGUE_FEATURES, parties_of
from clustercoref.features.flags import MENTION_FEATURES, mention_features
from clustercoref.features.mentions import Ints, MentionTraits, mention_traits
from clustercoref.features.pairs import PAIR_FEATURES, pair_features

_BLOCK = 4096  # mentions whose tokens are read at once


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
        gradient_share: Below 1, the backward pass samples at most this share of the pairs, by the
            size of their gradients. It is right on average, and much faster.
        all_pairs_up_to: In a document with more mentions than this, each is paired with only
            about 80 earlier ones, near and far.
        dialogue: Whether a pair's features say which party of a dialogue each mention stands for.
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
        gradient_share: float = 1.0,
        all_pairs_up_to: int = ALL_PAIRS_UP_TO,
        dialogue: bool = False,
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
        check_range("gradient_share", gradient_share, 0.001, 1)
        check_range("all_pairs_up_to", all_pairs_up_to, 0, ALL_PAIRS_UP_TO)
        self.size, self.gradient_share, self.all_pairs_up_to = size, gradient_share, all_pairs_up_to
        self.encoder = encoder or HashedEncoder()
        self.dropout = Dropout(dropout)
        self.from_words = nn.Linear(3 * self.encoder.size, mention_size)
        self.from_traits = nn.Linear(MENTION_FEATURES, mention_size, bias=False)
        # As anaphor and as antecedent: a mention's own term in the first layer over a pair, and
        # its factor in the two mentions' product.
        self.terms = nn.ModuleList(nn.Linear(mention_size, hidden_size) for _ in range(2))
        self.factors = nn.ModuleList(nn.Linear(mention_size, product_size) for _ in range(2))
        self.dialogue, features = dialogue, PAIR_FEATURES + dialogue * DIALOGUE_FEATURES
        self.from_pair = nn.Linear(product_size + features, hidden_size, bias=False)
        self.pair_vector = nn.Linear(hidden_size, size - 1)
        self.pair_score = nn.Linear(size - 1, 1)
        self.alone_vector = nn.Linear(mention_size, size - 1)
        self.alone_score = nn.Linear(size - 1, 1)
        self.genre = GenreVector(mention_size) if genres else None

    def forward(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        return self.pair_vectors(document, mentions, self.mention_vectors(document, mentions))

    def mention_vectors(self, document: Document, mentions: tuple[Span, ...]) -> Tensor:
        """[mentions, mention_size]. In a piece of a book, those out of its reach are zero."""
        used, traits = self._layout(document, mentions).used, mention_traits(document, mentions)
        blocks = [
            self._mention_vectors(document, traits, used[start : start + _BLOCK])
            for start in range(0, len(used), _BLOCK)
        ]
        none = self.from_words.weight.new_zeros(0, self.from_words.out_features)
        return self._spread(torch.cat([none, *blocks]), used, len(mentions))

    def pair_vectors(
        self, document: Document, mentions: tuple[Span, ...], vectors: Tensor
    ) -> PairVectors:
        """The rest of `forward`, for a policy that reads the mentions' vectors too."""
        layout, traits = self._layout(document, mentions), mention_traits(document, mentions)
        places = np.full(len(mentions), -1)
        places[layout.used] = np.arange(len(layout.used))
        vectors = vectors.index_select(0, self.tensor(layout.used))
        alone = _with_score(self.alone_vector(vectors).relu(), self.alone_score)
        terms = [layer(vectors) for layer in self.terms]
        factors = [layer(vectors) for layer in self.factors]
        parties = parties_of(document, mentions) if self.dialogue else None

        def place(chosen: Ints) -> Tensor:
            if len(layout.used) < len(mentions) and (chosen := places[chosen]).min(initial=0) < 0:
                raise InputError("a piece of a book has vectors only for the mentions in its links")
            return self.tensor(chosen)

        def layers(anaphors: Ints, antecedents: Ints) -> Tensor:
            i, j = place(anaphors), place(antecedents)
            product = factors[0].index_select(0, i) * factors[1].index_select(0, j)
            features = [self.tensor(pair_features(traits, anaphors, antecedents))]
            if parties:
                features.append(self.tensor(parties.features(anaphors, antecedents)))
            hidden = self.from_pair(torch.cat([product, *features], dim=1))  # [pairs, hidden_size]
            hidden += terms[0].index_select(0, i)
            hidden += terms[1].index_select(0, j)
            return _with_score(self.pair_vector(hidden.relu_()).relu_(), self.pair_score)

        alone = self._spread(alone, layout.used, len(mentions))
        if self.gradient_share == 1:
            return layout.vectors(layers, alone)
        last = (self.from_pair, self.pair_vector, self.pair_score)
        inputs = [*terms, *factors, *(weight for layer in last for weight in layer.parameters())]
        sampled = partial(over_pairs_sampled, inputs=inputs, share=self.gradient_share)
        return layout.vectors(layers, alone, sampled)

    def _layout(self, document: Document, mentions: tuple[Span, ...]) -> Layout:
        return Layout.of(document, mentions, self.encoder, self.all_pairs_up_to)

    def _spread(self, rows: Tensor, used: Ints, mentions: int) -> Tensor:
        if len(used) == mentions:
            return rows
        return rows.new_zeros(mentions, rows.shape[1]).index_copy(0, self.tensor(used), rows)

    def _mention_vectors(self, document: Document, traits: MentionTraits, chosen: Ints) -> Tensor:
        first, head, end = traits.start[chosen], traits.head[chosen], traits.end[chosen]
        # One bag of tokens each for the first words, the head words and the whole spans.
        sizes = np.concatenate([np.ones(2 * len(chosen), np.int64), end - first])
        bagged = np.concatenate([first, head, *map(np.arange, first, end)])
        offsets, members = np.unique(bagged, return_inverse=True)
        tokens = self.encoder.at(document, offsets)
        starts = self.tensor(sizes.cumsum() - sizes)
        bags = nn.functional.embedding_bag(self.tensor(members), tokens, starts, mode="mean")
        words = torch.cat(bags.chunk(3), dim=1)
        surface = self.tensor(mention_features(traits)[chosen]).float()
        hidden = self.from_words(self.dropout(words)) + self.from_traits(surface)
        if self.genre:
            hidden = hidden + self.genre(document)
        vectors: Tensor = self.dropout(nn.functional.gelu(hidden))
        return vectors

    def tensor(self, array: np.ndarray) -> Tensor:
        """An array as a tensor on the network's device."""
        return tensor_like(self.pair_score.weight, array)


def _with_score(hidden: Tensor, score: nn.Linear) -> Tensor:
    """With the score as an entry, max pooling can start out as exactly the ranker."""
    return torch.cat([hidden, score(hidden)], dim=1)
