"""Overlapping windows over a sequence too long for one pass."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from clustercoref.features.mentions import Ints
from clustercoref.terminal import progress

_FULL_WINDOW = 512  # word pieces


class Window(NamedTuple):
    read: range  # the positions given to the model
    kept: range  # those of them whose output is used


def windows(length: int, size: int, overlap: int) -> list[Window]:
    """Keep each position exactly once, changing window in the middle of each overlap."""
    starts = [*range(0, length - size, size - overlap), max(length - size, 0)]
    middles = [(start + size + after) // 2 for start, after in pairwise(starts)]
    cuts = [0, *middles, length]
    return [
        Window(range(start, min(start + size, length)), range(cuts[i], cuts[i + 1]))
        for i, start in enumerate(starts)
    ]


class Windowed(NamedTuple):
    """A document's word pieces, in windows of equal length."""

    ids: list[list[int]]  # of each window, with its special pieces
    kept: list[tuple[int, int]]  # in each window, the first piece that is used and how many
    firsts: Ints  # each token's first piece, counted among all that are used
    lasts: Ints  # and the piece after its last

    def covering(self, tokens: range) -> "Windowed":
        """These tokens alone, with the windows that they are read in."""
        if len(tokens) == len(self.firsts) or not self.ids:
            return self
        firsts, lasts = (ends[tokens.start : tokens.stop] for ends in (self.firsts, self.lasts))
        ends = np.cumsum([count for _, count in self.kept])
        first = min(int(ends.searchsorted(firsts[0], "right")), len(ends) - 1)
        chosen = slice(first, max(int(ends.searchsorted(lasts[-1])), first) + 1)
        before = ends[first] - self.kept[first][1]
        return Windowed(self.ids[chosen], self.kept[chosen], firsts - before, lasts - before)

    def batches(self, device: torch.device) -> Iterator[Tensor]:
        size = windows_at_once(device)
        for first in progress(range(0, len(self.ids), size), "encoding", fewest=20):
            yield torch.tensor(self.ids[first : first + size], device=device)

    def token_means(self, batches: Iterable[Tensor]) -> Iterator[Tensor]:
        """From [layers, windows, pieces, size] to [layers, tokens, size], a window at a time."""
        held: list[Tensor] = []  # pieces whose token goes on in the next window
        done = dropped = 0  # tokens, and pieces
        every = (window for batch in batches for window in batch.unbind(1))
        for window, kept in zip(every, self.kept, strict=True):
            pieces = torch.cat([*held, window.narrow(1, *kept)], dim=1)
            seen, spent = dropped + pieces.shape[1], 0
            if (whole := int(self.lasts.searchsorted(seen, "right"))) > done:
                firsts, lasts = self.firsts[done:whole] - dropped, self.lasts[done:whole] - dropped
                yield _means(pieces, firsts, lasts)
                spent = min(firsts[-1], pieces.shape[1])
            held, dropped, done = [pieces[:, spent:]], dropped + spent, whole


def windows_at_once(device: torch.device) -> int:
    """One window keeps a CPU busy, and more would only take memory."""
    return 1 if device.type == "cpu" else 16


def equal_batches(texts: Mapping[int, Windowed], device: torch.device) -> Iterator[list[int]]:
    """The keys of the texts that have one window, in batches whose windows are equally long."""
    lengths = {key: len(text.ids[0]) for key, text in texts.items() if len(text.ids) == 1}
    for length, group in groupby(sorted(lengths, key=lengths.__getitem__), lengths.__getitem__):
        keys, size = list(group), max(windows_at_once(device) * _FULL_WINDOW // length, 1)
        yield from (keys[first : first + size] for first in range(0, len(keys), size))


def _means(pieces: Tensor, firsts: Ints, lasts: Ints) -> Tensor:
    """For each token, the mean of `pieces[:, first:last]`. Without any, it is zero."""
    counts = (lasts - firsts).clip(min=0)
    owners = np.arange(len(counts)).repeat(counts)
    places = np.arange(len(owners)) + (firsts - (counts.cumsum() - counts))[owners]
    owner, place, count = (torch.tensor(a, device=pieces.device) for a in (owners, places, counts))
    sums = pieces.new_zeros(len(pieces), len(counts), pieces.shape[2])
    return sums.index_add(1, owner, pieces.index_select(1, place)) / count.clamp(min=1)[:, None]
