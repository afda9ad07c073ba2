"""Agendas decide which merges each step offers. None of them sees gold."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from clustercoref.envs.links import Link, Links
from clustercoref.errors import unknown

AGENDAS = ("left-to-right", "easy-first", "best-first")
Cluster = tuple[int, ...]  # mention indices, in order; the first is the cluster's id


class Agenda(ABC):
    @abstractmethod
    def offer(self, cluster_of: Sequence[Cluster]) -> list[Link]:
        """The link behind each merge of the next step, best first. Empty once nothing is left."""

    @abstractmethod
    def resolve(self, passed: bool) -> None:
        """Move on from the last offer."""

    def clone(self) -> Self:
        return copy.copy(self)


class _MentionByMention(Agenda):
    def __init__(self, links: Links, max_candidates: int, easy_first: bool) -> None:
        self._links, self._max_candidates = links, max_candidates
        self._queue = list(links.by_anaphor().items())
        if easy_first:
            self._queue.sort(key=lambda entry: -links.scores[entry[1].start])
        self._position = 0

    def offer(self, cluster_of: Sequence[Cluster]) -> list[Link]:
        while self._position < len(self._queue):
            anaphor, where = self._queue[self._position]
            offered, seen = [], {cluster_of[anaphor][0]}
            links = self._links.antecedents[where].tolist(), self._links.scores[where].tolist()
            for antecedent, score in zip(*links, strict=True):
                if (cluster := cluster_of[antecedent][0]) not in seen:
                    seen.add(cluster)
                    offered.append(Link(anaphor, antecedent, score))
                    if len(offered) == self._max_candidates:
                        break
            if offered:
                return offered
            self._position += 1
        return []

    def resolve(self, passed: bool) -> None:
        self._position += 1


# Two clusters, each by its id and size: one that has grown counts as new.
_Pair = frozenset[tuple[int, int]]


class _BestFirst(Agenda):
    def __init__(self, links: Links, max_candidates: int, links_per_mention: int) -> None:
        self._max_candidates = max_candidates
        rank = np.arange(len(links.anaphors)) - np.searchsorted(links.anaphors, links.anaphors)
        kept = np.flatnonzero(rank < links_per_mention)
        kept = kept[np.argsort(-links.scores[kept], kind="stable")]
        columns = (links.anaphors, links.antecedents, links.scores)
        self._queue = list(map(Link, *(column[kept].tolist() for column in columns)))
        self._position = 0
        self._open: list[Link] = []  # read from the queue, and neither merged nor discarded
        self._offered: dict[_Pair, Link] = {}
        self._discarded: set[_Pair] = set()

    def offer(self, cluster_of: Sequence[Cluster]) -> list[Link]:
        earlier, self._open, self._offered = self._open, [], {}
        for link in earlier:
            self._consider(link, cluster_of)
        while len(self._offered) < self._max_candidates and self._position < len(self._queue):
            self._consider(self._queue[self._position], cluster_of)
            self._position += 1
        return list(self._offered.values())

    def _consider(self, link: Link, cluster_of: Sequence[Cluster]) -> None:
        one, other = cluster_of[link.anaphor], cluster_of[link.antecedent]
        pair = frozenset(((one[0], len(one)), (other[0], len(other))))
        if len(pair) == 2 and pair not in self._discarded:
            self._offered.setdefault(pair, link)
            self._open.append(link)

    def resolve(self, passed: bool) -> None:
        if passed:
            self._discarded.update(self._offered)

    def clone(self) -> Self:
        twin = super().clone()
        twin._discarded = set(self._discarded)
        return twin


class Script(Agenda):
    """Offers again what a recorded episode offered."""

    def __init__(self, offers: Sequence[Sequence[tuple[int, int]]]) -> None:
        self._offers, self._position = [*offers, ()], 0

    def offer(self, cluster_of: Sequence[Cluster]) -> list[Link]:
        return [Link(i, j, 0.0) for i, j in self._offers[self._position]]

    def resolve(self, passed: bool) -> None:
        self._position += 1


def make_agenda(
    name: str | Agenda, links: Links, max_candidates: int, links_per_mention: int
) -> Agenda:
    if isinstance(name, Agenda):
        return name
    if name not in AGENDAS:
        raise unknown("agenda", name, AGENDAS)
    if name == "best-first":
        return _BestFirst(links, max_candidates, links_per_mention)
    return _MentionByMention(links, max_candidates, easy_first=name == "easy-first")
