"""A log-linear mention ranker, after Durrett and Klein, "Easy Victories and Uphill Battles in
Coreference Resolution" (EMNLP 2013)."""

import zlib
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.networks.blocks import Layers
from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pruning import candidate_pairs
from clustercoref.agents.policies.ranking import Ranker
from clustercoref.document import Document, Span
from clustercoref.errors import check_range
from clustercoref.features import words
from clustercoref.features.flags import MENTION_FEATURES, Flags, mention_features
from clustercoref.features.mentions import NAME, Ints, MentionTraits, mention_traits
from clustercoref.features.pairs import PAIR_FEATURES, pair_features
from clustercoref.features.roles import ROLES, Roles, grammatical_roles

_TYPES = words.PRONOUN_FAMILIES + 1  # a pronoun's family, a nominal or a name
_OWN_FEATURES = MENTION_FEATURES + len(ROLES)
_SYNTAX_FEATURES = 6
_PRIME = 1_000_003


class LinearRanker(Ranker):
    """Scores each antecedent, and none, by a weighted sum of features. It has no encoder.

    Each feature has one weight for all pairs, one for the anaphor's type, and one for the
    antecedent's. Features of words are hashed.

    Args:
        buckets: The number of weights that the features of words share.
        max_candidates: The most merges that a step offers.
        pass_bias: Added to pass's score outside training.
    """

    def __init__(
        self, buckets: int = 2**18, max_candidates: int = 8, pass_bias: float = 0.0
    ) -> None:
        super().__init__(max_candidates, pass_bias)
        check_range("buckets", buckets, 1)
        self.of_pair = nn.Parameter(torch.zeros(PAIR_FEATURES + _SYNTAX_FEATURES, 1 + 2 * _TYPES))
        self.of_antecedent = nn.Parameter(torch.zeros(_OWN_FEATURES, 1 + _TYPES))
        self.of_anaphor = nn.Parameter(torch.zeros(_OWN_FEATURES, 1 + _TYPES))
        self.of_words = nn.Parameter(torch.zeros(buckets))

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        candidates, document = candidate_pairs(document, mentions), Passage.of(document).plain
        t, roles = mention_traits(document, mentions), grammatical_roles(document, mentions)
        types = np.where(t.kind == NAME, _TYPES - 1, t.family)
        # Person, number and gender, and grammatical role.
        own = self._tensor(np.hstack([mention_features(t), roles.role[:, None] == ROLES])).float()
        as_antecedent = own @ self.of_antecedent
        alone = self._sum(own @ self.of_anaphor, 1 + types)

        def hashes(name: str, offsets: Ints) -> Ints:
            tokens = [*document.tokens, ""]  # the last stands beyond either end
            return _hashes(f"{name} {tokens[k].lower()}" for k in offsets)

        # Semantic compatibility: which head words, or kinds of pronoun, stand for one another.
        head = np.where(t.family > 0, t.family, hashes("head", t.head))
        places = {"first": t.start, "head": t.head, "before": t.start - 1, "after": t.end}
        around = np.stack([hashes(name, offsets) for name, offsets in places.items()], axis=1)
        by_context = self._lexical(around + 1)
        reflexive = np.array([document.tokens[k].lower() in words.REFLEXIVES for k in t.head], bool)

        def layers(i: Ints, j: Ints) -> Tensor:
            # Recency, agreement, string match and speakers; then binding and parallelism.
            flags = np.hstack([pair_features(t, i, j), _syntax_features(t, roles, reflexive, i, j)])
            by_type = self._tensor(flags).float() @ self.of_pair
            pairs = self._sum(by_type, 1 + types[i], 1 + _TYPES + types[j])
            pairs = pairs + self._sum(as_antecedent[self._tensor(j)], 1 + types[i])
            pairs = pairs + self._lexical((head[i] * _PRIME + head[j])[:, None])
            return (pairs + by_context[self._tensor(j)])[:, None]

        alone = (alone + self._lexical(around))[:, None]
        return PairVectors.of(layers, alone, candidates, _in_large_blocks)

    def _sum(self, scores: Tensor, *columns: Ints) -> Tensor:
        """Of each row, its first entry and those in its own columns."""
        return scores[:, 0] + scores.gather(1, self._tensor(np.stack(columns, axis=1))).sum(1)

    def _lexical(self, hashes: Ints) -> Tensor:
        return self.of_words[self._tensor(hashes % len(self.of_words))].sum(1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.of_words.device)


def _in_large_blocks(layers: Layers, ends: Ints) -> Tensor:
    """Each block costs a gradient as large as the table of words."""
    return torch.cat([layers(*part) for part in np.array_split(ends, 1 + ends.size // 2**18, 1)])


def _syntax_features(t: MentionTraits, roles: Roles, reflexive: Flags, i: Ints, j: Ints) -> Flags:
    same_clause = (roles.clause[i] == roles.clause[j]) & (roles.clause[i] >= 0)
    apart = t.sentence[i] - t.sentence[j]
    parallel = roles.role[i] == roles.role[j]
    flags = [
        same_clause & reflexive[i],
        same_clause & ~reflexive[i],
        reflexive[i] & (apart > 0),
        parallel,
        parallel & (apart == 0),
        parallel & (apart == 1),
    ]
    return np.stack(flags, axis=1)


def _hashes(strings: Iterable[str]) -> Ints:
    return np.array([zlib.crc32(string.encode()) for string in strings], dtype=np.int64)
