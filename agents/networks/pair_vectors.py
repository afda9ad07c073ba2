"""A vector for every pair of a document's mentions."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.document import Document, Span
from clustercoref.envs import Links
from clustercoref.envs.agendas import Cluster
from clustercoref.errors import InputError
from clustercoref.traits.mentions import Ints

MAX_MENTIONS = 3000  # every pair has a vector, so memory grows with the square
Floats = NDArray[np.float32]
Index = TypeVar("Index", int, Ints, Tensor)


class PairVectors(NamedTuple):
    """One document's vectors. The last entry of each is the ranker's score."""

    pairs: Tensor  # [mentions * (mentions - 1) / 2, size]: (1, 0), (2, 0), (2, 1), (3, 0), ...
    alone: Tensor  # [mentions, size]: each mention's "no antecedent" vector

    def between(self, one: Tensor, other: Tensor) -> Tensor:
        """r_m of different mentions, given in either order: [..., size]."""
        later, earlier = torch.maximum(one, other), torch.minimum(one, other)
        return nn.functional.embedding(pair_index(later, earlier), self.pairs)

    def across(self, candidates: Sequence[tuple[Cluster, Cluster]]) -> tuple[Tensor, Tensor]:
        """r_m of every pair across each candidate's clusters, one candidate after another, and
        each candidate's count of pairs. That is what a pooling takes."""
        places, counts = (
            torch.as_tensor(array, device=self.pairs.device) for array in pairs_across(candidates)
        )
        return nn.functional.embedding(places, self.pairs), counts

    def with_mention_scores(self, scores: Tensor) -> "PairVectors":
        """Add both mentions' own scores to each pair's."""
        i, j = torch.tril_indices(len(scores), len(scores), -1, device=scores.device)
        last = self.pairs[:, -1] + scores.index_select(0, i) + scores.index_select(0, j)
        return PairVectors(torch.cat([self.pairs[:, :-1], last[:, None]], dim=1), self.alone)

    def arrays(self) -> tuple[Floats, Floats]:
        """For play, in which a step is too small to repay torch's cost per operation."""
        return self.pairs.detach().cpu().numpy(), self.alone.detach().cpu().numpy()

    def links(self) -> Links:
        """Every pair, scored by how far the ranker prefers it to no antecedent."""
        anaphors, antecedents = np.tril_indices(len(self.alone), -1)
        pairs, alone = (vectors[:, -1] for vectors in self.arrays())
        return Links(anaphors, antecedents, pairs - alone[anaphors])

    def antecedent_scores(self) -> Tensor:
        """[mentions, 1 + mentions]: no antecedent, then each mention; -inf unless it is earlier."""
        count = len(self.alone)
        scores = self.alone.new_full((count, count), -torch.inf)
        earlier = tuple(torch.tril_indices(count, count, -1, device=scores.device))
        return torch.cat([self.alone[:, -1:], scores.index_put(earlier, self.pairs[:, -1])], dim=1)


def pair_index(later: Index, earlier: Index) -> Index:
    """A pair's row in `PairVectors.pairs`."""
    return later * (later - 1) // 2 + earlier


def pairs_across(candidates: Sequence[tuple[Cluster, Cluster]]) -> tuple[Ints, Ints]:
    """The rows of all pairs across each candidate's clusters, and each candidate's count."""
    ones, others, counts = (
        np.fromiter(values, dtype=np.int64)
        for values in (
            chain.from_iterable([i] * len(other) for one, other in candidates for i in one),
            chain.from_iterable(other * len(one) for one, other in candidates),
            (len(one) * len(other) for one, other in candidates),
        )
    )
    return pair_index(np.maximum(ones, others), np.minimum(ones, others)), counts


def check_mention_count(document: Document, mentions: Sequence[Span]) -> None:
    if len(mentions) > MAX_MENTIONS:
        raise InputError(
            f"document {document.id!r} has {len(mentions)} mentions, and the pair network "
            f"takes at most {MAX_MENTIONS}; split it into parts"
        )
