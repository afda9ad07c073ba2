"""The sparse table that every metric is a function of."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from clustercoref.errors import InputError, unknown

Partition = Sequence[Sequence[Hashable]]
SINGLETON_SETTINGS = {"keep": "kept", "drop": "dropped"}  # with the word for a caption


class Column(NamedTuple):
    """One cluster: its size, and how many mentions it shares with each gold entity."""

    size: int
    shared: Mapping[int, int]

    def joined(self, other: "Column") -> "Column":
        shared = dict(self.shared)
        for entity, count in other.shared.items():
            shared[entity] = shared.get(entity, 0) + count
        return Column(self.size + other.size, shared)


class Key:
    """The gold entities, which are the table's rows."""

    def __init__(self, entities: Partition, singletons: str = "keep") -> None:
        if singletons not in SINGLETON_SETTINGS:
            raise unknown("singleton setting", singletons, SINGLETON_SETTINGS)
        self._smallest = 1 if singletons == "keep" else 2
        scored = [entity for entity in entities if len(entity) >= self._smallest]
        self._entity_of = {mention: i for i, entity in enumerate(scored) for mention in entity}
        self.sizes = tuple(map(len, scored))
        self.mentions = sum(self.sizes)
        self.links = sum(map(pairs_among, self.sizes))  # the coreferent pairs

    def column(self, cluster: Sequence[Hashable]) -> Column:
        shared: dict[int, int] = {}
        for entity in map(self._entity_of.get, cluster):
            if entity is not None:
                shared[entity] = shared.get(entity, 0) + 1
        return Column(len(cluster), shared)

    def scored(self, columns: Iterable[Column]) -> list[Column]:
        """The columns that count under the singleton setting."""
        return [column for column in columns if column.size >= self._smallest]


def check_partitions(*partitions: Partition) -> None:
    for clusters in partitions:
        if not all(map(len, clusters)):
            raise InputError("a cluster is empty")
        counts = Counter(chain.from_iterable(clusters))
        if len(counts) < counts.total():
            raise InputError(f"the mention {counts.most_common(1)[0][0]!r} is given twice")


def pairs_among(count: float) -> float:
    return count * (count - 1) / 2
