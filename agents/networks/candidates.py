"""The pairs of mentions that get a vector, and the row of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustercoref.compiled import kernel
from clustercoref.features.flags import Flags
from clustercoref.features.mentions import Ints


@dataclass(frozen=True, eq=False)
class CandidatePairs:
    """They are in order of anaphor, and then of antecedent.

    With several documents, anaphors are counted through all, and antecedents within their own.
    """

    bounds: Ints  # [mentions + 1]: each anaphor's first row
    antecedents: Ints  # [pairs]
    in_play: range  # the anaphors; fewer than all in a piece of a book
    first_mentions: Ints  # [documents]
    complete: Flags  # [documents]: whether it has all pairs

    @classmethod
    def all(cls, mentions: int) -> "CandidatePairs":
        counts = np.arange(mentions)
        bounds = np.concatenate([[0], counts.cumsum()])
        antecedents = np.arange(bounds[-1]) - bounds[:-1].repeat(counts)
        return cls(bounds, antecedents, range(mentions), np.zeros(1, np.int64), np.ones(1, bool))

    @classmethod
    def some(cls, ends: Ints, mentions: int, in_play: range) -> "CandidatePairs":
        bounds = ends[0].searchsorted(np.arange(mentions + 1))
        return cls(bounds, ends[1].copy(), in_play, np.zeros(1, np.int64), np.zeros(1, bool))

    @classmethod
    def joined(cls, parts: Sequence["CandidatePairs"]) -> "CandidatePairs":
        counts = [np.diff(part.bounds) for part in parts]
        bounds = np.concatenate([[0], *counts]).cumsum()
        firsts = np.cumsum([0, *map(len, counts)])
        antecedents = np.concatenate([part.antecedents for part in parts])
        complete = np.concatenate([part.complete for part in parts])
        return cls(bounds, antecedents, range(firsts[-1]), firsts[:-1], complete)

    def __len__(self) -> int:
        return len(self.antecedents)

    @cached_property
    def most(self) -> int:
        """The most pairs of one anaphor."""
        return int(np.diff(self.bounds).max(initial=0))

    @cached_property
    def complete_ones(self) -> int:
        return int(self.complete.sum())

    @cached_property
    def ends(self) -> Ints:
        """[2, pairs]: the anaphors and the antecedents."""
        counts = np.diff(self.bounds)
        return np.stack([np.arange(len(counts)).repeat(counts), self.antecedents])

    @cached_property
    def used(self) -> Ints:
        """The mentions that are in play, or in any pair."""
        used = np.zeros(len(self.bounds) - 1, bool)
        used[self.antecedents] = used[self.in_play.start : self.in_play.stop] = True
        return np.flatnonzero(used)

    @property
    def table(self) -> Flags:
        """A row for each anaphor in play, whose first cells are true: one for each of its pairs.

        With all pairs it is square, so that its sums round as those of `antecedent_scores` do.
        """
        counts = np.diff(self.bounds[self.in_play.start : self.in_play.stop + 1])
        cells: Flags = np.arange(counts.max(initial=0) + self.complete.all()) < counts[:, None]
        return cells

    def rows(self, anaphors: Ints, antecedents: Ints) -> Ints | None:
        """None unless all of these pairs are candidates."""
        rows = np.empty(len(anaphors), np.int64)
        found = _write_rows(self.bounds, self.antecedents, anaphors, antecedents, rows)
        return rows if found else None


@kernel
def _write_rows(bounds: Ints, known: Ints, anaphors: Ints, antecedents: Ints, out: Ints) -> bool:
    for k in range(len(out)):
        if not 0 <= anaphors[k] < len(bounds) - 1:
            return False
        start, end, wanted = bounds[anaphors[k]], bounds[anaphors[k] + 1], antecedents[k]
        row = start + wanted  # where it is if the anaphor has all its pairs
        if not (start <= row < end and known[row] == wanted):
            row = start + np.searchsorted(known[start:end], wanted)
            if row == end or known[row] != wanted:
                return False
        out[k] = row
    return True
