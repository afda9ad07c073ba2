"""A feed-forward mention ranker over static word vectors, after Clark and Manning, "Deep
Reinforcement Learning for Mention-Ranking Coreference Models" (EMNLP 2016)."""

from functools import partial

import numpy as np
import torch
from torch import nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.hashed import HashedEncoder
from clustercoref.agents.networks.genres import GenreVector
from clustercoref.agents.networks.pair_scorer import PairScorer
from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pruning import candidate_pairs
from clustercoref.agents.policies.ranking import Ranker
from clustercoref.document import Document, Span
from clustercoref.errors import check_range
from clustercoref.features.flags import MENTION_FEATURES, mention_features
from clustercoref.features.mentions import mention_traits
from clustercoref.features.pairs import PAIR_FEATURES, pair_features

_WORDS = 7  # the head, the first and last words, and two on each side


class FeedForwardRanker(Ranker):
    """A mention is seven words' vectors, its surface features and the genre. A pair adds
    distances, speakers, agreement and string match.

    Args:
        encoder: Gives the words' vectors; a StaticEncoder in the preset. By default, hashed.
        word_size: What a word's vector is cut down to.
        size: The length of a mention's vector.
        hidden_size: The width of the first layer over a pair.
        dropout: On the words' and the mentions' vectors.
        max_candidates: The most merges that a step offers.
        pass_bias: Added to pass's score outside training.
    """

    def __init__(
        self,
        encoder: Encoder | None = None,
        word_size: int = 64,
        size: int = 256,
        hidden_size: int = 64,
        dropout: float = 0.3,
        max_candidates: int = 8,
        pass_bias: float = 0.0,
    ) -> None:
        super().__init__(max_candidates, pass_bias)
        check_range("word_size", word_size, 2)
        check_range("size", size, 2)
        check_range("hidden_size", hidden_size, 2)
        check_range("dropout", dropout, 0, 1)
        self.encoder, self.dropout = encoder or HashedEncoder(), nn.Dropout(dropout)
        self.word = nn.Linear(self.encoder.size, word_size)
        self.mention = nn.Linear(_WORDS * word_size + MENTION_FEATURES, size)
        self.genre = GenreVector(size)
        self.pair = PairScorer(size, PAIR_FEATURES, hidden_size)
        self.alone = nn.Sequential(
            nn.Linear(size, hidden_size), nn.ReLU(), nn.Linear(hidden_size, 1)
        )

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        if not mentions:
            return PairVectors(*self.word.weight.new_zeros(2, 0, 1))
        document = self.encoder.read(document)
        t, device = mention_traits(document.plain, mentions), self.word.weight.device
        around = [t.head, t.start, t.end - 1, t.start - 2, t.start - 1, t.end, t.end + 1]
        offsets = torch.as_tensor(np.stack(around, axis=1), device=device)
        tokens = nn.functional.pad(self.word(self.encoder(document)), (0, 0, 2, 2))
        words = self.dropout(nn.functional.embedding(offsets + 2, tokens).flatten(1))
        surface = torch.as_tensor(mention_features(t), device=device).float()
        hidden = self.mention(torch.cat([words, surface], dim=1)) + self.genre(document)
        vectors = self.dropout(hidden.relu())  # [mentions, size]
        layers = self.pair(vectors, partial(pair_features, t))
        candidates = candidate_pairs(document, mentions, self.encoder)
        return PairVectors.of(layers, self.alone(vectors), candidates)
