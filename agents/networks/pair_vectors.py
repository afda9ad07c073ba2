"""A vector for every pair of a document's mentions."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.networks.bags import reduce_rows
from clustercoref.agents.networks.pooling import Pooling
from clustercoref.document import Document, Span
from clustercoref.envs import Links, Offers
from clustercoref.envs.core.members import Cluster
from clustercoref.errors import InputError
from clustercoref.traits.mentions import Ints

MAX_MENTIONS = 3000  # every pair has a vector, so memory grows with the square
Index = TypeVar("Index", int, Ints, Tensor)


class PairVectors(NamedTuple):
    """One document's vectors. The last entry of each is the ranker's score."""

    pairs: Tensor  # [mentions * (mentions - 1) / 2, size]: (1, 0), (2, 0), (2, 1), (3, 0), ...
    alone: Tensor  # [mentions, size]: each mention's "no antecedent" vector

    def between(self, one: Tensor, other: Tensor) -> Tensor:
        """r_m of different mentions, given in either order: [..., size]."""
        later, earlier = torch.maximum(one, other), torch.minimum(one, other)
        return nn.functional.embedding(pair_index(later, earlier), self.pairs)

    def linked(self, offers: Offers) -> Tensor:
        """r_m of the link behind each merge: [rows, width, size]. Masked ones are arbitrary."""
        rows = pair_rows(offers.anaphors, offers.antecedents) + self._starts(offers)[1]
        return self._take(self.pairs, np.where(offers.action_mask[:, 1:], rows, 0))

    def pooled(self, offers: Offers, pooling: Pooling) -> Tensor:
        """r_m pooled over all pairs across each merge's clusters: [rows, width, any size].

        It is zero for masked merges.
        """
        ours, theirs, counts = offers.pairs()
        rows, offered = pair_rows(ours, theirs), offers.action_mask[:, 1:]
        if np.ndim(starts := self._starts(offers)[1]):
            rows += np.repeat(starts, offers.counts).repeat(counts)
        flat = pooling.over(self.pairs, *(tensor_like(self.pairs, a) for a in (rows, counts)))
        if len(flat) < offered.size:
            places = tensor_like(flat, np.flatnonzero(offered))
            flat = flat.new_zeros(offered.size, flat.shape[1]).index_copy(0, places, flat)
        return flat.view(*offered.shape, -1)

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
        rows = pair_rows(*np.array(pairs, np.int64).reshape(-1, 2).T)
        return self._take(self.pairs, rows), tensor_like(self.pairs, counts)

    def with_mention_scores(self, scores: Tensor) -> "PairVectors":
        """Add both mentions' own scores to each pair's."""
        i, j = torch.tril_indices(len(scores), len(scores), -1, device=scores.device)
        last = self.pairs[:, -1] + scores.index_select(0, i) + scores.index_select(0, j)
        return PairVectors(torch.cat([self.pairs[:, :-1], last[:, None]], dim=1), self.alone)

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

    def _starts(self, offers: Offers) -> tuple[Ints | int, Ints | int]:
        """Where each row's document begins, in `alone` and in `pairs`."""
        return 0, 0

    def _take(self, table: Tensor, rows: Ints) -> Tensor:
        return nn.functional.embedding(tensor_like(table, rows), table)


class JoinedVectors(PairVectors):
    """Several documents' vectors, end to end, for offers that are about all of them."""

    starts: Ints  # [2, documents, 1]

    @classmethod
    def of(cls, parts: Sequence[PairVectors]) -> "JoinedVectors":
        joined = cls(*(torch.cat(tables) for tables in zip(*parts, strict=True)))
        sizes = np.array([(len(part.alone), len(part.pairs)) for part in parts])
        joined.starts = (sizes.cumsum(0) - sizes).T[..., None]
        return joined

    def _starts(self, offers: Offers) -> tuple[Ints, Ints]:
        mentions, pairs = self.starts[:, offers.documents]
        return mentions, pairs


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


def check_mention_count(document: Document, mentions: Sequence[Span]) -> None:
    if len(mentions) > MAX_MENTIONS:
        raise InputError(
            f"document {document.id!r} has {len(mentions)} mentions, and the pair network "
            f"takes at most {MAX_MENTIONS}; split it into parts"
        )
