"""A vector for every pair of a document's mentions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.networks.pooling import Pooling
from clustercoref.agents.networks.segments import reduce_rows
from clustercoref.envs import Links, Offers, State
from clustercoref.envs.core.members import Cluster
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats

Index = TypeVar("Index", int, Ints, Tensor)


class PairVectors(NamedTuple):
    """One document's vectors. The last entry of each is the ranker's score.

    In a long text `pairs` holds only some pairs, so read it through the methods.
    """

    pairs: Tensor  # [mentions * (mentions - 1) / 2, size]: (1, 0), (2, 0), (2, 1), (3, 0), ...
    alone: Tensor  # [mentions, size]: each mention's "no antecedent" vector

    @property
    def ends(self) -> Ints:
        """[2, pairs]: the later and the earlier mention of each row of `pairs`."""
        return all_pairs(len(self.alone))

    def between(self, one: Tensor, other: Tensor) -> Tensor:
        """r_m of different mentions, given in either order: [..., size]."""
        later, earlier = torch.maximum(one, other), torch.minimum(one, other)
        return nn.functional.embedding(pair_index(later, earlier), self.pairs)

    def linked(self, offers: Offers) -> Tensor:
        """r_m of the link behind each merge: [rows, width, size]. Masked ones are arbitrary."""
        rows = pair_rows(offers.anaphors, offers.antecedents) + self._starts(offers)[1]
        return self._take(self.pairs, np.where(offers.action_mask[:, 1:], rows, 0))

    def pooled(self, offers: Offers, pooling: Pooling) -> Tensor:
        """r_m pooled over the pairs across each merge's clusters: [rows, width, any size].

        It is zero for masked merges.
        """
        table, *bags = self._to_pool(offers)
        return self._in_columns(pooling.over(table, *(tensor_like(table, a) for a in bags)), offers)

    def cluster_features(self, offers: Offers) -> Floats:
        """Those of the offers, but in a long text sizes and gaps stop growing."""
        return offers.cluster_features

    def _own(self, offers: Offers) -> Tensor:
        """The "no antecedent" vector of the first merge's anaphor: [rows, size]."""
        return self._take(self.alone, (offers.anaphors + self._starts(offers)[0])[:, 0])

    def passing(self, offers: Offers) -> Tensor:
        """The anaphor's "no antecedent" vector: [rows, size]. Of several, it is their mean."""
        if offers._one_anaphor:
            return self._own(offers)
        anaphors = (offers.anaphors + self._starts(offers)[0])[offers.action_mask[:, 1:]]
        rows, counts = tensor_like(self.alone, anaphors), tensor_like(self.alone, offers.counts)
        return reduce_rows(self.alone, rows, counts, "mean")

    def across(self, candidates: Sequence[tuple[Cluster, Cluster]]) -> tuple[Tensor, Tensor]:
        """r_m of every pair across each of a state's candidates, one candidate after another, and
        each candidate's count of pairs. That is what a pooling takes."""
        pairs = [(i, j) for one, other in candidates for i in one for j in other]
        counts = np.array([len(one) * len(other) for one, other in candidates], np.int64)
        ends = tensor_like(self.pairs, np.array(pairs, np.int64).reshape(-1, 2))
        return self.between(*ends.T), tensor_like(self.pairs, counts)

    def with_mention_scores(self, scores: Tensor) -> "PairVectors":
        """Add both mentions' own scores to each pair's."""

        def add(pairs: Tensor, *ends: Ints) -> Tensor:
            ours, theirs = (scores.index_select(0, tensor_like(scores, end)) for end in ends)
            return torch.cat([pairs[:, :-1], (pairs[:, -1] + ours + theirs)[:, None]], dim=1)

        return self._changed(add, self.alone)

    def links(self) -> Links:
        """Every pair, scored by how far the ranker prefers it to no antecedent."""
        count, (anaphors, antecedents) = len(self.alone), all_pairs(len(self.alone))
        pairs, alone = (vectors[:, -1].detach().cpu().numpy() for vectors in self)
        scores = pairs - alone[anaphors]
        # Sorting the rows of a table is several times faster than leaving the order to Links.
        table = np.full((count, count), np.inf, scores.dtype)
        table[anaphors, antecedents] = -scores
        ranked = (
            table.argsort(axis=1)[anaphors, antecedents]
            if np.isfinite(scores).all()
            else antecedents
        )
        return Links(anaphors, ranked, scores[pair_index(anaphors, ranked)])

    def antecedent_scores(self) -> Tensor:
        """[mentions, 1 + mentions]: no antecedent, then each mention; -inf unless it is earlier."""
        count = len(self.alone)
        scores = self.alone.new_full((count, count), -torch.inf)
        earlier = tuple(torch.tril_indices(count, count, -1, device=scores.device))
        return torch.cat([self.alone[:, -1:], scores.index_put(earlier, self.pairs[:, -1])], dim=1)

    def _changed(
        self, change: Callable[[Tensor, Ints, Ints], Tensor], alone: Tensor
    ) -> "PairVectors":
        """With `change(vectors, anaphors, antecedents)` in the place of the pairs' vectors."""
        return PairVectors(change(self.pairs, *self.ends), alone)

    def _to_pool(self, offers: Offers) -> tuple[Tensor, Ints, Ints]:
        """A table, the rows of it for one merge after another, and each merge's count of rows."""
        ours, theirs, counts = offers.pairs()
        rows = pair_rows(ours, theirs)
        if np.ndim(starts := self._starts(offers)[1]):
            rows += np.repeat(starts, offers.counts).repeat(counts)
        return self.pairs, rows, counts

    def _pooled_clusters(self, state: State) -> Sequence[tuple[Cluster, Cluster]]:
        """Of each candidate, the mentions whose pairs are pooled."""
        return state.candidates

    def _in_columns(self, merges: Tensor, offers: Offers) -> Tensor:
        offered = offers.action_mask[:, 1:]
        if len(merges) < offered.size:
            places = tensor_like(merges, np.flatnonzero(offered))
            merges = merges.new_zeros(offered.size, merges.shape[1]).index_copy(0, places, merges)
        return merges.view(*offered.shape, -1)

    def _starts(self, offers: Offers) -> tuple[Ints | int, Ints | int]:
        """Where each row's document begins, in `alone` and in `pairs`."""
        return 0, 0

    def _take(self, table: Tensor, rows: Ints) -> Tensor:
        return nn.functional.embedding(tensor_like(table, rows), table)


def all_pairs(mentions: int) -> Ints:
    """[2, pairs]: the later and the earlier mention, in the order of `PairVectors.pairs`."""
    later = np.arange(mentions).repeat(np.arange(mentions))
    return np.stack([later, np.arange(len(later)) - pair_index(later, 0 * later)])


def pair_index(later: Index, earlier: Index) -> Index:
    """A pair's row in `PairVectors.pairs`."""
    return (later * (later - 1) >> 1) + earlier


def pair_rows(ones: Ints, others: Ints) -> Ints:
    return pair_index(np.maximum(ones, others), np.minimum(ones, others))


def tensor_like(other: Tensor, array: np.ndarray) -> Tensor:
    """An array as a tensor on another's device. Torch cannot share one that is read-only."""
    return torch.from_numpy(array if array.flags.writeable else array.copy()).to(other.device)
