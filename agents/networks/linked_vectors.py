"""Vectors for a bounded number of pairs of each mention, so that cost follows length."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from clustercoref.agents.networks.blocks import Layers, over_pairs
from clustercoref.agents.networks.pair_vectors import PairVectors, tensor_like
from clustercoref.agents.networks.pruning import SHIFT
from clustercoref.envs import CLUSTER_FEATURE_NAMES, Links, Offers, State
from clustercoref.envs.core.members import Cluster
from clustercoref.errors import InputError
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats

_LARGEST_TABLE = 25_000  # mentions, whose table takes 2.5 GB
# In a book, sizes and gaps would outgrow all that a policy has met in shorter texts.
_LARGEST = {"anaphor_log_size": np.log1p(64) / 2, "antecedent_log_size": np.log1p(64) / 2}
_LARGEST["log_gap"] = np.log1p(256) / 3
CEILINGS = np.array([_LARGEST.get(name, np.inf) for name in CLUSTER_FEATURE_NAMES], np.float32)


class Candidates(NamedTuple):
    """What a ranker chooses among."""

    anaphors: Ints  # [rows]
    antecedents: Ints  # [rows, width], padded with -1
    scores: Tensor  # [rows, 1 + width]: of no antecedent, and of each; -inf in the padding


class LinkedVectors(PairVectors):
    """`pairs` has a row for each link, or only its score. A merge pools the anaphor's links into
    the other cluster, which stand for all of that cluster's mentions."""

    _keys: Ints
    _anaphors: range
    _layers: Layers

    @classmethod
    def of(
        cls, pairs: Tensor, alone: Tensor, keys: Ints, anaphors: range, layers: Layers
    ) -> "LinkedVectors":
        made = cls(pairs, alone)
        made._keys, made._anaphors, made._layers = keys, anaphors, layers
        return made

    @property
    def ends(self) -> Ints:
        return ends_of(self._keys)

    def between(self, one: Tensor, other: Tensor) -> Tensor:
        ones, others = (end.cpu().numpy() for end in torch.broadcast_tensors(one, other))
        return self._take(*self._find(ones.ravel(), others.ravel())).view(*ones.shape, -1)

    def linked(self, offers: Offers) -> Tensor:
        offered = offers.action_mask[:, 1:]
        ends = offers.anaphors[offered], offers.antecedents[offered]
        found = self._find(*ends, self._firsts(offers))
        return self._in_columns(self._take(*found), offers)

    def cluster_features(self, offers: Offers) -> Floats:
        return np.minimum(offers.cluster_features, CEILINGS)

    def links(self) -> Links:
        anaphors, antecedents = self.ends
        pairs, alone = (vectors[:, -1].detach().cpu().numpy() for vectors in self)
        return Links(anaphors, antecedents, pairs - alone[anaphors])

    def antecedent_scores(self) -> Tensor:
        """A pair that is no link has -inf too."""
        if (count := len(self.alone)) > _LARGEST_TABLE:
            raise InputError(
                f"antecedent_scores() is a table of all pairs, and takes {_LARGEST_TABLE:,} "
                f"mentions at most, not {count:,}; links() and between() serve at any length"
            )
        cells = tuple(tensor_like(self.alone, self.ends + np.array([[0], [1]])))
        scores = self.alone.new_full((count, 1 + count), -torch.inf)
        scores[:, 0] = self.alone[:, -1]
        return scores.index_put_(cells, self.pairs[:, -1])

    def _candidates(self) -> Candidates:
        (anaphors, antecedents), first = self.ends, self._anaphors.start
        cells = anaphors - first, np.arange(len(anaphors)) - anaphors.searchsorted(anaphors)
        earlier = np.full((len(self._anaphors), cells[1].max(initial=0) + 1), -1)
        earlier[cells] = antecedents
        scores = self.alone.new_full(earlier.shape, -torch.inf)
        scores = scores.index_put(tuple(tensor_like(scores, k) for k in cells), self.pairs[:, -1])
        none = self.alone[first : self._anaphors.stop, -1:]
        return Candidates(np.array(self._anaphors, np.int64), earlier, torch.cat([none, scores], 1))

    def _changed(
        self, change: Callable[[Tensor, Ints, Ints], Tensor], alone: Tensor
    ) -> PairVectors:
        def layers(anaphors: Ints, antecedents: Ints) -> Tensor:
            return change(self._layers(anaphors, antecedents), anaphors, antecedents)

        return self.of(change(self.pairs, *self.ends), alone, self._keys, self._anaphors, layers)

    def _to_pool(self, offers: Offers) -> tuple[Tensor, Ints, Ints]:
        ours, theirs, counts = self._members(offers)
        return *self._find(ours, theirs, self._firsts(offers).repeat(counts)), counts

    def _pooled_clusters(self, state: State) -> list[tuple[Cluster, Cluster]]:
        _, theirs, counts = self._members(state.offers)
        groups = zip(state.links, np.split(theirs, counts.cumsum()[:-1]), strict=True)
        return [((link.anaphor,), tuple(sorted(group.tolist()))) for link, group in groups]

    def _members(self, offers: Offers) -> tuple[Ints, Ints, Ints]:
        anaphors = offers.anaphors[offers.action_mask[:, 1:]]
        edges = (anaphors + self._firsts(offers))[:, None] + np.arange(2)
        bounds = self._keys.searchsorted(edges << SHIFT)
        theirs, counts = offers._members_among(self._keys, 2**SHIFT - 1, bounds)
        return anaphors.repeat(counts), theirs, counts

    def _firsts(self, offers: Offers) -> Ints:
        """For each merge, where its document's anaphors begin."""
        firsts: Ints = np.ravel(self._starts(offers)[0]) + 0 * offers.counts
        return firsts.repeat(offers.counts)

    def _find(self, ones: Ints, others: Ints, firsts: Ints | int = 0) -> tuple[Tensor, Ints]:
        """Where any of the pairs is not kept, they are computed afresh."""
        keys = np.add(np.maximum(ones, others), firsts) << SHIFT | np.minimum(ones, others)
        if self.pairs.shape[1] == self.alone.shape[1] and len(self._keys):
            rows = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
            if (self._keys[rows] == keys).all():
                return self.pairs, rows
        return over_pairs(self._layers, ends_of(keys)), np.arange(len(keys))


def ends_of(keys: Ints) -> Ints:
    """[2, pairs]: the anaphors and the antecedents."""
    return np.stack([keys >> SHIFT, keys & (2**SHIFT - 1)])
