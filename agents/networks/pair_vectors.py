"""The vectors r_m of a document's candidate pairs of mentions."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.networks.blocks import Layers, over_pairs
from clustercoref.agents.networks.candidates import CandidatePairs
from clustercoref.agents.networks.heads import score_entries
from clustercoref.agents.networks.pooling import Pooling
from clustercoref.agents.networks.segments import reduce_rows
from clustercoref.envs import CLUSTER_FEATURE_NAMES, Links, Offers
from clustercoref.envs.core.members import Cluster
from clustercoref.errors import InputError
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats

Change = Callable[[Tensor, Ints, Ints], Tensor]  # of vectors, with their anaphors and antecedents
_MOST_KEPT = 2_000_000  # vectors; past that only scores are kept, and a step computes what it needs
_PAIRS_AT_ONCE = 4096
_LARGEST_TABLE = 25_000  # mentions, whose table takes 2.5 GB
# In a book, sizes and gaps would outgrow all that a policy has met in shorter texts.
_LARGEST = {"anaphor_log_size": np.log1p(64) / 2, "antecedent_log_size": np.log1p(64) / 2}
_LARGEST["log_gap"] = np.log1p(256) / 3
_CEILINGS = np.array([_LARGEST.get(name, np.inf) for name in CLUSTER_FEATURE_NAMES], np.float32)


class PairVectors:
    """A vector for each candidate pair of mentions. Its last entry is the ranker's score.

    In a short text every pair is a candidate, and in a long one only some are.

    Args:
        pairs: [pairs, size]. All pairs are in the order (1, 0), (2, 0), (2, 1), (3, 0) and so on.
        alone: [mentions, size]: each mention's "no antecedent" vector.
        candidates: Which pairs those are, if not all.
        layers: Computes the vectors of any others.
    """

    drops: Tensor | None = None  # [mentions]: the log-odds of drop against all other actions
    mention_vectors: Tensor  # [mentions, any size], where a PairNetwork made one document's
    heads = 1  # with more, each one's own score comes before the last entry, which is their mean

    def __init__(
        self,
        pairs: Tensor,
        alone: Tensor,
        candidates: CandidatePairs | None = None,
        layers: Layers | None = None,
    ) -> None:
        self.pairs, self.alone, self._layers = pairs, alone, layers
        self.candidates = CandidatePairs.all(len(alone)) if candidates is None else candidates

    @classmethod
    def of(
        cls,
        layers: Layers,
        alone: Tensor,
        candidates: CandidatePairs,
        over: Callable[[Layers, Ints], Tensor] = over_pairs,
    ) -> "PairVectors":
        """Run `layers(anaphors, antecedents)` over the candidates."""
        if candidates.complete.all():
            return cls(over(layers, candidates.ends), alone, candidates)
        fits = len(candidates) <= _MOST_KEPT or torch.is_grad_enabled()
        kept = layers if fits else lambda i, j: layers(i, j)[:, -1:]
        return cls(over(kept, candidates.ends), alone, candidates, layers)

    @classmethod
    def joined(cls, parts: Sequence["PairVectors"]) -> "PairVectors":
        """Several documents' vectors, for offers that are about all of them."""
        candidates = CandidatePairs.joined([part.candidates for part in parts])
        size = min(part.pairs.shape[1] for part in parts)
        pairs = torch.cat([part.pairs[:, -size:] for part in parts])
        layers = None if candidates.complete.all() else partial(_by_document, parts, candidates)
        joined = cls(pairs, torch.cat([part.alone for part in parts]), candidates, layers)
        if drops := [part.drops for part in parts if part.drops is not None]:
            joined.drops = torch.cat(drops)
        return joined

    @property
    def ends(self) -> Ints:
        """[2, pairs]: the later and the earlier mention of each row of `pairs`."""
        return self.candidates.ends

    def pooled(self, offers: Offers, pooling: Pooling) -> Tensor:
        """r_m pooled over the pairs across each merge's clusters: [rows, width, any size].

        In a long text those are the anaphor's candidate pairs alone. It is zero for masked merges.
        """
        return by_offer(self._pooled_merges(offers, pooling), offers)

    def _pooled_merges(self, offers: Offers, pooling: Pooling) -> Tensor:
        """The same without the masked ones: [merges, any size]."""
        is_complete = bool(self.candidates.complete_ones)
        if 0 < self.candidates.complete_ones < len(self.candidates.complete):
            complete = self.candidates.complete[offers.documents]
            if (is_complete := bool(complete.any())) and not complete.all():
                parts = [self._pooled_merges(offers[own], pooling) for own in (complete, ~complete)]
                order = np.argsort(~complete.repeat(offers.counts), kind="stable").argsort()
                return _take(torch.cat(parts), order)
        table, rows, counts = self._pooled_rows(offers, is_complete)
        return pooling.over(table, tensor_like(table, rows), tensor_like(table, counts))

    def linked(self, offers: Offers) -> Tensor:
        """r_m of the link behind each merge: [rows, width, size]. Masked ones are arbitrary."""
        offered, rows = offers.merge_mask, np.zeros(offers.anaphors.shape, np.int64)
        if not offered.any():  # there may be no pair at all
            return self.alone.new_zeros(*offered.shape, self.alone.shape[1])
        later = np.maximum(offers.anaphors, offers.antecedents) + self._firsts(offers)[:, None]
        earlier = np.minimum(offers.anaphors, offers.antecedents)
        table, rows[offered] = self._find(later[offered], earlier[offered])
        return _take(table, rows)

    def passing(self, offers: Offers) -> Tensor:
        """The anaphor's "no antecedent" vector: [rows, size]. Of several, it is their mean."""
        if offers._one_anaphor:
            return self.first_alone(offers)
        anaphors = (offers.anaphors + self._firsts(offers)[:, None])[offers.merge_mask]
        rows, counts = tensor_like(self.alone, anaphors), tensor_like(self.alone, offers.counts)
        return reduce_rows(self.alone, rows, counts, "mean")

    def first_alone(self, offers: Offers) -> Tensor:
        """The "no antecedent" vector of the step's mention: [rows, size]."""
        return _take(self.alone, offers.current + self._firsts(offers))

    def dropping(self, offers: Offers) -> Tensor | None:
        """The `drops` of the step's mention, in a game with drop: [rows, 1]."""
        if self.drops is None or offers.action_mask.shape[1] == 1 + offers.width:
            return None
        return _take(self.drops[:, None], offers.current + self._firsts(offers))

    def cluster_features(self, offers: Offers) -> Floats:
        """Those of the offers, but in a long text sizes and gaps stop growing."""
        features, complete = offers.cluster_features, self.candidates.complete
        if self.candidates.complete_ones == len(complete):
            return features
        if not self.candidates.complete_ones:
            return np.minimum(features, _CEILINGS)
        is_short = complete[self._documents(offers), None, None]
        return np.where(is_short, features, np.minimum(features, _CEILINGS))

    def between(self, one: Tensor, other: Tensor) -> Tensor:
        """r_m of different mentions, given in either order: [..., size]."""
        ends = np.sort(torch.stack(torch.broadcast_tensors(one, other)).long().cpu().numpy(), 0)
        later = ends[1].ravel().clip(min=1)  # so that masked merges can be asked about too
        table, rows = self._find(later, ends[0].ravel().clip(0, later - 1))
        return _take(table, rows.reshape(ends.shape[1:]))

    def across(self, candidates: Sequence[tuple[Cluster, Cluster]]) -> tuple[Tensor, Tensor]:
        """r_m of every pair across each of a state's candidates, one candidate after another, and
        each candidate's count of pairs. That is what a pooling takes."""
        pairs = [(i, j) for one, other in candidates for i in one for j in other]
        counts = np.array([len(one) * len(other) for one, other in candidates], np.int64)
        ends = tensor_like(self.pairs, np.array(pairs, np.int64).reshape(-1, 2))
        return self.between(*ends.T), tensor_like(self.pairs, counts)

    def _pooled_pairs(self, offers: Offers) -> tuple[Ints, Ints, Ints]:
        """Like `offers.pairs()`, but only those that are pooled. It is for one document."""
        if self.candidates.complete.all():
            return offers.pairs()
        (ours, theirs, _), counts = self._anaphors_pairs(offers)
        return ours, theirs[np.lexsort([theirs, np.arange(len(counts)).repeat(counts)])], counts

    def _by_merges(self, ours: Ints, theirs: Ints, counts: Ints) -> Iterator[tuple[Tensor, Tensor]]:
        """r_m of these pairs with their counts, for a few whole merges at a time."""
        starts = counts.cumsum() - counts
        firsts = np.unique(starts // _PAIRS_AT_ONCE, return_index=True)[1].tolist()
        for first, last in pairwise([*firsts, len(counts)]):
            pairs = slice(starts[first], starts[last - 1] + counts[last - 1])
            ends = (tensor_like(self.pairs, mentions[pairs]) for mentions in (ours, theirs))
            yield self.between(*ends), tensor_like(self.pairs, counts[first:last])

    def links(self) -> Links:
        """Every candidate pair, scored by how far the ranker prefers it to no antecedent."""
        (anaphors, antecedents), cells = self.ends, self.candidates.table
        pairs, alone = (v[:, -1].detach().cpu().numpy() for v in (self.pairs, self.alone))
        scores, order = pairs - alone[anaphors], np.arange(len(pairs))
        if np.isfinite(scores).all():  # sorting a table's rows is several times faster than Links
            table = np.full(cells.shape, np.inf, scores.dtype)
            table[cells] = -scores
            order = self.candidates.bounds[anaphors] + table.argsort(axis=1)[cells]
        return Links(anaphors, antecedents[order], scores[order])

    def antecedent_scores(self) -> Tensor:
        """[mentions, 1 + mentions]: no antecedent, then each mention; -inf unless a candidate."""
        if (count := len(self.alone)) > _LARGEST_TABLE:
            raise InputError(
                f"antecedent_scores() is a table of all pairs, and takes {_LARGEST_TABLE:,} "
                f"mentions at most, not {count:,}; links() and between() serve at any length"
            )
        cells = tuple(tensor_like(self.alone, self.ends + np.array([[0], [1]])))
        scores = self.alone.new_full((count, 1 + count), -torch.inf)
        scores[:, 0] = self.alone[:, -1]
        return scores.index_put_(cells, self.pairs[:, -1])

    def with_mention_scores(self, scores: Tensor) -> "PairVectors":
        """Add both mentions' own scores to each pair's."""
        change = partial(_plus_mention_scores, scores, score_entries(self.heads))
        return self.changed(change, self.alone)

    def scores_by_head(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Each head's scores of the pairs, and of no antecedent."""
        heads = min(self.heads, self.pairs.shape[1])  # a large book keeps only their mean
        own = (
            vectors[:, -score_entries(heads) :][:, :heads] for vectors in (self.pairs, self.alone)
        )
        return zip(*(scores.unbind(1) for scores in own), strict=True)

    def changed(self, change: Change, alone: Tensor) -> "PairVectors":
        changed = copy(self)
        changed.pairs, changed.alone = change(self.pairs, *self.ends), alone
        changed._layers = self._layers and partial(_changed_layers, self._layers, change)
        changed.heads = self.heads if alone.shape == self.alone.shape else 1
        return changed

    def _pooled_rows(self, offers: Offers, is_complete: bool) -> tuple[Tensor, Ints, Ints]:
        """A table, the rows of it that the merges pool, and each one's count of rows."""
        if is_complete:
            ours, theirs, counts = offers.pairs()
        else:
            (ours, theirs, rows), counts = self._anaphors_pairs(offers)
            if self.pairs.shape[1] == self.alone.shape[1] and rows.min(initial=0) >= 0:
                return self.pairs, rows, counts
        firsts = self._firsts(offers).repeat(offers.counts).repeat(counts)
        return *self._find(np.maximum(ours, theirs) + firsts, np.minimum(ours, theirs)), counts

    def _anaphors_pairs(self, offers: Offers) -> tuple[Ints, Ints]:
        """Of `offers.pairs()`, the anaphor's candidate pairs alone, with their rows: [3, pairs]."""
        own = self.candidates
        return offers._linked_members(self._firsts(offers), own.bounds, own.antecedents, own.most)

    def _find(self, anaphors: Ints, antecedents: Ints) -> tuple[Tensor, Ints]:
        """A table, and these pairs' rows in it. Unless all are kept, they are computed afresh."""
        kept = self.pairs.shape[1] == self.alone.shape[1]
        if kept and (rows := self.candidates.rows(anaphors, antecedents)) is not None:
            return self.pairs, rows
        if self._layers is None:
            raise IndexError(f"a pair lies outside the {len(self.alone)} mentions")
        return over_pairs(self._layers, np.stack([anaphors, antecedents])), np.arange(len(anaphors))

    def _documents(self, offers: Offers) -> Ints:
        several = len(self.candidates.complete) > 1
        return offers.documents if several else np.zeros(len(offers), np.int64)

    def _firsts(self, offers: Offers) -> Ints:
        """[rows]: where each one's document begins in `alone`."""
        return self.candidates.first_mentions[self._documents(offers)]


def tensor_like(other: Tensor, array: np.ndarray) -> Tensor:
    """An array as a tensor on another's device. Torch cannot share one that is read-only."""
    tensor = torch.from_numpy(array if array.flags.writeable else array.copy())
    return tensor if other.is_cpu else tensor.to(other.device)


def by_offer(merges: Tensor, offers: Offers) -> Tensor:
    """From [merges, size] to [rows, width, size], with zeros for the masked ones."""
    offered = offers.merge_mask
    if len(merges) < offered.size:
        places = tensor_like(merges, np.flatnonzero(offered))
        merges = merges.new_zeros(offered.size, merges.shape[1]).index_copy(0, places, merges)
    return merges.view(*offered.shape, merges.shape[1])


def _take(table: Tensor, rows: Ints) -> Tensor:
    return nn.functional.embedding(tensor_like(table, rows), table)


def _plus_mention_scores(scores: Tensor, entries: int, pairs: Tensor, *ends: Ints) -> Tensor:
    ours, theirs = (scores.index_select(0, tensor_like(scores, end))[:, None] for end in ends)
    return torch.cat([pairs[:, :-entries], pairs[:, -entries:] + ours + theirs], dim=1)


def _changed_layers(layers: Layers, change: Change, anaphors: Ints, antecedents: Ints) -> Tensor:
    return change(layers(anaphors, antecedents), anaphors, antecedents)


def _by_document(
    parts: Sequence[PairVectors], joined: CandidatePairs, anaphors: Ints, antecedents: Ints
) -> Tensor:
    firsts = joined.first_mentions
    documents, answers = firsts.searchsorted(anaphors, "right") - 1, []
    for number in np.unique(documents):
        own = documents == number
        answers.append(
            _take(*parts[number]._find(anaphors[own] - firsts[number], antecedents[own]))
        )
    return _take(torch.cat(answers), documents.argsort(kind="stable").argsort())
