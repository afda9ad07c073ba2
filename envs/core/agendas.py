"""Agendas decide which merges each step offers. None of them sees gold."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clustercoref.envs.core.boards import Boards
from clustercoref.envs.core.dynamics import Ints, Queue
from clustercoref.envs.core.links import Link, Links
from clustercoref.envs.core.members import Cluster
from clustercoref.errors import check_range, unknown

AGENDAS = ("left-to-right", "easy-first", "best-first")


class Agenda(ABC):
    """An agenda in Python, which the core asks at every step. Each game has a clone of it."""

    @abstractmethod
    def offer(self, cluster_of: Sequence[Cluster]) -> list[Link]:
        """The link behind each merge of the next step, best first. Empty once nothing is left."""

    @abstractmethod
    def resolve(self, passed: bool) -> None:
        """Move on from the last offer."""

    def clone(self) -> Self:
        return copy.copy(self)


class Script(Agenda):
    """Offers again what a recorded episode offered."""

    def __init__(self, offers: Sequence[Sequence[tuple[int, int]]]) -> None:
        self._offers, self._position = [*offers, ()], 0

    def offer(self, cluster_of: Sequence[Cluster]) -> list[Link]:
        return [Link(i, j, 0.0) for i, j in self._offers[self._position]]

    def resolve(self, passed: bool) -> None:
        self._position += 1


@dataclass(frozen=True)
class Rules:
    agenda: str | Agenda = "left-to-right"
    max_candidates: int = 32
    links_per_mention: int = 8

    def __post_init__(self) -> None:
        check_range("max_candidates", self.max_candidates, 1)
        check_range("links_per_mention", self.links_per_mention, 1)
        if not isinstance(self.agenda, Agenda) and self.agenda not in AGENDAS:
            raise unknown("agenda", self.agenda, AGENDAS)

    def queue(self, boards: Boards) -> Queue:
        """A built-in agenda is an order of the links, and one of two ways to read them."""
        columns = []
        for board in boards:
            links, order = board.links, self._order(board.links)
            columns.append((links.anaphors[order], links.antecedents[order], links.scores[order]))
        anaphors, antecedents, scores = map(np.concatenate, zip(*columns, strict=True))
        starts = np.cumsum([0, *(len(column[0]) for column in columns)])
        best_first = self.agenda == "best-first"
        turns = np.union1d(starts, np.flatnonzero(np.diff(anaphors)) + 1)
        turn_ends = turns[:0] if best_first else np.repeat(turns[1:], np.diff(turns))
        merged = np.concatenate([board.merged for board in boards])
        given = merged, np.cumsum([0, *(len(board.merged) for board in boards)])
        read = anaphors, antecedents, scores, turn_ends, starts
        return Queue(*read, boards.sizes, *given, best_first)

    def _order(self, links: Links) -> Ints | slice:
        if self.agenda not in ("easy-first", "best-first"):
            return slice(None if self.agenda == "left-to-right" else 0)
        best = np.searchsorted(links.anaphors, links.anaphors)  # each anaphor's first link
        if self.agenda == "easy-first":
            return np.argsort(-links.scores[best], kind="stable")
        kept = np.flatnonzero(np.arange(len(best)) - best < self.links_per_mention)
        return kept[np.argsort(-links.scores[kept], kind="stable")]
