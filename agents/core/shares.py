"""What the scores of an episode's merges are made of, for the viewer's heat map."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clustercoref.agents.core.scores import as_array
from clustercoref.compiled import kernel
from clustercoref.envs import Offers, Shares
from clustercoref.envs.core.dynamics import Ints, Reals

if TYPE_CHECKING:
    from clustercoref.agents.core.policy import BatchPolicy, MergeShares

# Two large clusters have thousands of pairs; a trajectory keeps those of the weightiest mentions.
_ROWS, _COLUMNS = 6, 10
_STEPS = 128  # that are explained at once


class PairShares(NamedTuple):
    """A table for each of several merges, one after another and row after row."""

    ours: Ints  # [pairs]: the mention of the anaphor's cluster, which names the row
    theirs: Ints  # [pairs]: and of the antecedent's
    values: Reals  # [pairs]
    counts: Ints  # [merges]: of pairs
    rests: Reals  # [merges]: what features of the whole clusters add

    def tables(self) -> "MergeShares":
        """As `BatchPolicy.shares` gives them."""
        found, cuts = [], self.counts.cumsum()[:-1]
        columns = (np.split(column, cuts) for column in self[:3])
        for rest, ours, theirs, values in zip(self.rests.tolist(), *columns, strict=False):
            mentions = tuple(dict.fromkeys(ours.tolist())), tuple(dict.fromkeys(theirs.tolist()))
            found.append((values.reshape(len(mentions[0]), -1), rest, mentions))
        return found


def shares_by_step(
    policy: "BatchPolicy", encoded: Any, steps: Sequence[Offers]
) -> Iterator[tuple[Shares, ...] | None]:
    """Of one game's offers. A step that offers no merge has none."""
    at_once = getattr(policy, "_shares_at_once", None)
    for first in range(0, len(steps), _STEPS):
        some = steps[first : first + _STEPS]
        offering = [offers for offers in some if offers.counts[0]]
        if at_once and offering and (together := at_once(encoded, Offers._joined(offering))):
            every = _weightiest(together)
            yield from (tuple(islice(every, offers.counts[0])) or None for offers in some)
        else:
            yield from (_of_one_step(policy, encoded, offers) for offers in some)


def _of_one_step(policy: "BatchPolicy", encoded: Any, offers: Offers) -> tuple[Shares, ...] | None:
    [state] = offers.states()
    if not state.links or (parts := policy.shares(encoded, state)) is None:
        return None
    merges = []
    for k, (table, rest, *some) in zip(range(len(state.links)), parts, strict=True):
        ours, theirs = np.meshgrid(*(some[0] if some else state.candidates[k]), indexing="ij")
        values = as_array(table).reshape(ours.shape).ravel()
        merges.append((ours.ravel(), theirs.ravel(), values, [len(values)], [float(rest)]))
    return tuple(_weightiest(PairShares(*map(np.concatenate, zip(*merges, strict=True)))))


def _weightiest(shares: PairShares) -> Iterator[Shares]:
    kept, sizes = np.empty_like(shares.ours), np.empty((len(shares.counts), 2), np.int64)
    others, scratch = np.empty(len(sizes)), np.empty((2, shares.counts.max()))
    kept = kept[: _keep(shares.ours, shares.values, shares.counts, scratch, kept, sizes, others)]
    ours, theirs, values = (tuple(column[kept].tolist()) for column in shares[:3])
    end = 0
    for (height, width), other, rest in zip(
        sizes.tolist(), others.tolist(), shares.rests.tolist(), strict=True
    ):
        start, end = end, end + height * width
        table = tuple([values[at : at + width] for at in range(start, end, width)])
        yield Shares(ours[start:end:width], theirs[start : start + width], table, other, rest)


@kernel
def _keep(
    ours: Ints, values: Reals, counts: Ints, scratch: Reals, kept: Ints, sizes: Ints, others: Reals
) -> int:
    """It lists the pairs that are kept, and returns their number. `others` sums the rest."""
    start = listed = 0
    for merge in range(len(counts)):
        width = 1
        while width < counts[merge] and ours[start + width] == ours[start]:
            width += 1
        rows, columns = scratch[0, : counts[merge] // width], scratch[1, :width]
        rows.fill(0)
        columns.fill(0)
        for k in range(counts[merge]):
            size = abs(values[start + k])
            rows[k // width] = max(rows[k // width], size)
            columns[k % width] = max(columns[k % width], size)
        sizes[merge, 0], sizes[merge, 1] = _mark(rows, _ROWS), _mark(columns, _COLUMNS)
        others[merge] = 0
        for k in range(counts[merge]):
            if rows[k // width] < 0 and columns[k % width] < 0:
                kept[listed] = start + k
                listed += 1
            else:
                others[merge] += values[start + k]
        start += counts[merge]
    return listed


@kernel
def _mark(sizes: Reals, most: int) -> int:
    """The largest become -1, and of equal ones the first."""
    for _ in range(min(most, len(sizes))):
        best = 0
        for k in range(len(sizes)):
            if sizes[best] < 0 or sizes[k] > sizes[best]:
                best = k
        sizes[best] = -1
    return min(most, len(sizes))
