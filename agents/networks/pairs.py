"""The network that turns two mentions into a vector r_m."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.encoders.attention import Attention, attention_at, attention_features
from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.hashed import HashedEncoder
from clustercoref.agents.networks.blocks import over_pairs_sampled
from clustercoref.agents.networks.candidates import CandidatePairs
from clustercoref.agents.networks.dropout import Dropout
from clustercoref.agents.networks.gathering import first_layer
from clustercoref.agents.networks.genres import GenreVector
from clustercoref.agents.networks.heads import MOST_HEADS, HeadsLinear, for_each_head, score_entries
from clustercoref.agents.networks.pair_vectors import PairVectors, tensor_like
from clustercoref.agents.networks.pruning import ALL_PAIRS_UP_TO, NEAREST, candidate_pairs
from clustercoref.agents.networks.segments import is_plain, suits_kernels
from clustercoref.document import Document, Span
from clustercoref.errors import InputError, check_range
from clustercoref.features.dialogue import DIALOGUE_FEATURES, Parties, parties_of
from clustercoref.features.flags import MENTION_FEATURES, mention_features
from clustercoref.features.mentions import Ints, MentionTraits, mention_traits
from clustercoref.features.pairs import PAIR_FEATURES, pair_features

_BLOCK = 4096  # mentions whose tokens are read at once


class _Mentions(NamedTuple):
    """What the layers over a pair read of its two mentions."""

    terms: list[Tensor]  # as anaphor and as antecedent: [used mentions, heads, hidden_size]
    factors: list[Tensor]  # the same: [used mentions, heads, product_size]
    places: Ints  # [mentions]: each one's row in those, or -1
    traits: MentionTraits
    parties: Parties | None
    attention: Attention | None  # of the used mentions' head words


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
            the nearest ones before it, some that share its words, and some far ones.
        dialogue: Whether a pair's features say which party of a dialogue each mention stands for.
        word_lists: Whether its features use word lists, capitals and parses. Without them it reads
            every language alike.
        heads: How many such networks read the one encoder. r_m is their mean, and has each one's
            own score as a further entry.
        nearest: How many nearest mentions those are. The far ones are two thirds as many.
        attention: Whether a pair's features say how strongly a pretrained encoder's own attention
            joins the two head words.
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
        word_lists: bool = True,
        heads: int = 1,
        nearest: int = NEAREST,
        attention: bool = False,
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
        check_range("heads", heads, 1, MOST_HEADS)
        check_range("nearest", nearest, 1, ALL_PAIRS_UP_TO)
        self.heads, self.size = heads, size - 1 + score_entries(heads)
        self.gradient_share, self.all_pairs_up_to = gradient_share, all_pairs_up_to
        self.encoder, self.mention_size = encoder or HashedEncoder(), heads * mention_size
        self.dropout, self.word_lists, self.nearest = Dropout(dropout), word_lists, nearest
        linear = partial(HeadsLinear, heads)
        self.from_words = linear(3 * self.encoder.size, mention_size)
        self.from_traits = nn.Linear(MENTION_FEATURES, self.mention_size, bias=False)
        # As anaphor and as antecedent: a mention's own term in the first layer over a pair, and
        # its factor in the two mentions' product.
        self.terms = nn.ModuleList(linear(mention_size, hidden_size) for _ in range(2))
        self.factors = nn.ModuleList(linear(mention_size, product_size) for _ in range(2))
        self.dialogue, features = dialogue, PAIR_FEATURES + dialogue * DIALOGUE_FEATURES
        self.attention = attention
        features += attention_features(self.encoder) if attention else 0
        self.from_pair = linear(product_size + features, hidden_size, bias=False)
        self.pair_vector = linear(hidden_size, size - 1)
        self.pair_score = linear(size - 1, 1)
        self.alone_vector = linear(mention_size, size - 1)
        self.alone_score = linear(size - 1, 1)
        self.genre = GenreVector(self.mention_size) if genres else None

    def forward(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        passage, _ = self._read(document, mentions)
        return self.pair_vectors(passage, mentions, self.mention_vectors(passage, mentions))

    def mention_vectors(self, document: Document, mentions: tuple[Span, ...]) -> Tensor:
        """[mentions, mention_size]. In a piece of a book, those in no candidate pair are zero."""
        passage, candidates = self._read(document, mentions)
        used, traits = candidates.used, mention_traits(passage.plain, mentions, self.word_lists)
        blocks = [
            self._mention_vectors(passage, traits, used[start : start + _BLOCK])
            for start in range(0, len(used), _BLOCK)
        ]
        none = self.from_words.weight.new_zeros(0, self.from_words.out_features)
        return spread(torch.cat([none, *blocks]), used, len(mentions))

    def pair_vectors(
        self, document: Document, mentions: tuple[Span, ...], vectors: Tensor
    ) -> PairVectors:
        """The rest of `forward`, for a policy that reads the mentions' vectors too."""
        passage, candidates = self._pruned(Passage.of(document), mentions)
        used, places = candidates.used, np.full(len(mentions), -1)
        places[used] = np.arange(len(used))
        by_head = vectors.index_select(0, self.tensor(used)).unflatten(1, (self.heads, -1))
        alone = _with_score(self.alone_vector(by_head).relu(), self.alone_score)
        alone = spread(alone, used, len(mentions))
        terms = [layer(by_head).contiguous() for layer in self.terms]
        factors = [layer(by_head).contiguous() for layer in self.factors]
        traits = mention_traits(passage.plain, mentions, self.word_lists)
        parties = parties_of(passage.plain, mentions) if self.dialogue else None
        words = traits.head[used]
        attention = attention_at(self.encoder, passage, words) if self.attention else None
        layers = partial(self._r_m, _Mentions(terms, factors, places, traits, parties, attention))
        last = (self.from_pair, self.pair_vector, self.pair_score)
        inputs = [*terms, *factors, *(weight for layer in last for weight in layer.parameters())]
        sampled = partial(over_pairs_sampled, inputs=inputs, share=self.gradient_share)
        found = PairVectors.of(layers, alone, candidates, sampled)
        found.heads, found.mention_vectors = self.heads, vectors
        return found

    def _r_m(self, of: _Mentions, anaphors: Ints, antecedents: Ints) -> Tensor:
        places = of.places[anaphors], of.places[antecedents]
        if min(own.min(initial=0) for own in places) < 0:
            raise InputError("a piece of a book has vectors only for its candidate pairs' mentions")
        parts = [pair_features(of.traits, anaphors, antecedents)]
        if of.parties:
            parts.append(of.parties.features(anaphors, antecedents))
        if of.attention:
            parts.append(of.attention.between(*places))
        features = np.concatenate(parts, axis=1, dtype=np.float32) if parts[1:] else parts[0]
        is_play = suits_kernels(of.terms[0]) and not torch.is_grad_enabled()
        if is_play and is_plain(self.from_pair, HeadsLinear):
            hidden = first_layer(self.from_pair.weight, of.terms, of.factors, places, features)
        else:
            i, j = map(self.tensor, places)
            product = of.factors[0].index_select(0, i) * of.factors[1].index_select(0, j)
            inputs = torch.cat([product, for_each_head(self.tensor(features), self.heads)], dim=2)
            hidden = self.from_pair(inputs)  # [pairs, heads, hidden_size]
            hidden += of.terms[0].index_select(0, i)
            hidden += of.terms[1].index_select(0, j)
        return _with_score(self.pair_vector(hidden.relu_()).relu_(), self.pair_score)

    def _read(
        self, document: Document, mentions: tuple[Span, ...]
    ) -> tuple[Passage, CandidatePairs]:
        """The two halves of `forward` share one pass of the encoder, and one pruning."""
        passage = self.encoder.read(document) if mentions else Passage.of(document)
        return self._pruned(passage, mentions)

    def _pruned(
        self, passage: Passage, mentions: tuple[Span, ...]
    ) -> tuple[Passage, CandidatePairs]:
        pruned, candidates = passage.outputs.get(self, (None, None))
        if pruned is not mentions:
            candidates = candidate_pairs(
                passage, mentions, self.encoder, self.all_pairs_up_to, self.word_lists, self.nearest
            )
        return passage.with_output(self, (mentions, candidates)), candidates

    def _mention_vectors(self, document: Document, traits: MentionTraits, chosen: Ints) -> Tensor:
        first, head, end = traits.start[chosen], traits.head[chosen], traits.end[chosen]
        # One bag of tokens each for the first words, the head words and the whole spans.
        sizes = np.concatenate([np.ones(2 * len(chosen), np.int64), end - first])
        bagged = np.concatenate([first, head, *map(np.arange, first, end)])
        offsets, members = np.unique(bagged, return_inverse=True)
        tokens = self.encoder.at(document, offsets)
        starts = self.tensor(sizes.cumsum() - sizes)
        bags = nn.functional.embedding_bag(self.tensor(members), tokens, starts, mode="mean")
        words = for_each_head(torch.cat(bags.chunk(3), dim=1), self.heads)
        surface = self.tensor(mention_features(traits)[chosen]).float()
        hidden = self.from_words(self.dropout(words)).flatten(1) + self.from_traits(surface)
        if self.genre:
            hidden = hidden + self.genre(document)
        vectors: Tensor = self.dropout(nn.functional.gelu(hidden))
        return vectors

    def tensor(self, array: np.ndarray) -> Tensor:
        """An array as a tensor on the network's device."""
        return tensor_like(self.pair_score.weight, array)


def spread(rows: Tensor, used: Ints, mentions: int) -> Tensor:
    """From a row for each used mention to one for every mention. The others are zero."""
    if len(used) == mentions:
        return rows
    return rows.new_zeros(mentions, *rows.shape[1:]).index_copy(0, tensor_like(rows, used), rows)


def _with_score(hidden: Tensor, score: nn.Linear) -> Tensor:
    """With the score as an entry, max pooling can start out as exactly the ranker."""
    scores = score(hidden)[..., 0]  # [rows, heads]
    if scores.shape[1] == 1:
        return torch.cat([hidden[:, 0], scores], dim=1)
    return torch.cat([hidden.mean(1), scores, scores.mean(1, keepdim=True)], dim=1)
