"""One document's score, kept up to date as its clusters merge."""

import copy
from operator import add, sub

from clustercoref.metrics.definitions import averaged_metrics
from clustercoref.metrics.metric import Metric, Tally
from clustercoref.metrics.table import Column, Key, Partition, check_partitions


class _Part:
    """Clusters that gold entities connect, and their tally under each metric that has asked."""

    def __init__(self, ids: frozenset[int]) -> None:
        self.ids = ids
        self.tallies: dict[int, Tally] = {}  # by the metric's place


class Scoreboard:
    """Gives the exact change that a merge makes, from only the columns that it touches.

    A cluster's id is its position in `clusters`. A merge keeps the lower of its two ids. A
    cluster that is merged with `None` is dropped.
    """

    def __init__(
        self,
        gold: Partition,
        clusters: Partition,
        metric: str | Metric = "b3",
        singletons: str = "keep",
    ) -> None:
        check_partitions(gold, clusters)
        self._metrics = averaged_metrics(metric)
        self._key = Key(gold, singletons)
        self._columns = {i: self._key.column(cluster) for i, cluster in enumerate(clusters)}
        by_parts = any(metric.additive_over == "parts" for metric in self._metrics)
        self._part_of = _connected_parts(self._columns) if by_parts else {}
        scored = self._key.scored(self._columns.values())
        self._tallies = [metric.tally(scored, self._key) for metric in self._metrics]
        self.score = self._score(self._tallies)

    def delta(self, first: int, second: int | None) -> float:
        """What merging two clusters would add to the score."""
        return self._score(self._after(first, second)[0]) - self.score

    def merge(self, first: int, second: int | None) -> float:
        """Merge two clusters, and return what that added to the score."""
        kept, gone = (first, first) if second is None else sorted((first, second))
        self._tallies, touched = self._after(first, second)
        column = self._columns.pop(gone)
        if second is not None:
            self._columns[kept] = self._columns[kept].joined(column)
        if self._part_of:
            part = _Part((self._part_of[kept].ids | self._part_of.pop(gone).ids) - {gone})
            part.tallies.update(enumerate(touched))
            self._part_of.update(dict.fromkeys(part.ids, part))
        before, self.score = self.score, self._score(self._tallies)
        return self.score - before

    def clone(self) -> "Scoreboard":
        twin = copy.copy(self)
        twin._columns, twin._part_of = dict(self._columns), dict(self._part_of)
        return twin

    def _score(self, tallies: list[Tally]) -> float:
        total = 0.0
        for metric, tally in zip(self._metrics, tallies, strict=True):
            total += metric.score(metric.counts(tally, self._key)).f1
        return total / len(tallies)

    def _after(self, first: int, second: int | None) -> tuple[list[Tally], list[Tally]]:
        """By metric, the tally of the whole table after a merge, and of what it tallied again."""
        if first == second:
            raise ValueError("a cluster cannot merge with itself")
        key, spent = self._key, [first] if second is None else [first, second]
        columns, tallies, touched = [self._columns[i] for i in spent], [], []
        merged = [] if second is None else [Column.joined(*columns)]
        for place, (metric, tally) in enumerate(zip(self._metrics, self._tallies, strict=True)):
            if metric.additive_over == "clusters":
                ids, olds = [], [metric.tally(key.scored(columns), key)]
            elif metric.additive_over == "parts":
                parts = dict.fromkeys(self._part_of[i] for i in spent)
                ids = [i for part in parts for i in part.ids]
                olds = [self._tally_of(part, place) for part in parts]
            else:
                ids, olds = list(self._columns), [tally]
            rest = key.scored([self._columns[i] for i in ids if i != first and i != second])
            touched.append(metric.tally([*merged, *rest], key))
            for old in olds:
                tally = tuple(map(sub, tally, old))
            tallies.append(tuple(map(add, tally, touched[-1])))
        return tallies, touched

    def _tally_of(self, part: _Part, place: int) -> Tally:
        if place not in part.tallies:
            columns = self._key.scored(self._columns[i] for i in part.ids)
            part.tallies[place] = self._metrics[place].tally(columns, self._key)
        return part.tallies[place]


def _connected_parts(columns: dict[int, Column]) -> dict[int, _Part]:
    rows: dict[int, list[int]] = {}
    for i, column in columns.items():
        for entity in column.shared:
            rows.setdefault(entity, []).append(i)
    part_of: dict[int, _Part] = {}
    for start in columns:
        if start not in part_of:
            found = [start]
            for i in found:  # grows as it goes
                for entity in columns[i].shared:
                    found += rows.pop(entity, ())
            part_of.update(dict.fromkeys(found, _Part(frozenset(found))))
    return part_of
