"""Agendas decide which merges each step offers. None of them sees gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustercoref.envs.core.boards import Board, Boards
from clustercoref.envs.core.checks import whole_number, whole_numbers
from clustercoref.envs.core.dynamics import AS_RECORDED, BEST_FIRST, BY_ANAPHOR, Ints, Queue, Reals
from clustercoref.envs.core.links import Links
from clustercoref.errors import InputError, check_range, unknown

AGENDAS = ("left-to-right", "easy-first", "best-first")


@dataclass(frozen=True)
class Script:
    """The agenda of a replay: each step offers the (anaphor, antecedent) links that it did."""

    steps: Sequence[Sequence[tuple[int, int]]]
    mentions: Sequence[int] = ()  # with drop: each step's own


class _Ordered(NamedTuple):
    """A board's links, in the order in which the agenda reads them."""

    anaphors: Ints
    antecedents: Ints
    scores: Reals
    turns: Ints  # neighbours with the same number here are offered in one step


@dataclass(frozen=True)
class Rules:
    agenda: str | Script = "left-to-right"
    max_candidates: int = 32
    links_per_mention: int = 8
    drop: bool = False

    def __post_init__(self) -> None:
        for name in ("max_candidates", "links_per_mention"):
            object.__setattr__(self, name, whole_number(name, getattr(self, name)))
            check_range(name, getattr(self, name), 1)
        if not isinstance(self.agenda, Script) and self.agenda not in AGENDAS:
            raise unknown("agenda", self.agenda, AGENDAS)
        if self.drop not in (True, False):
            raise InputError(f"drop must be true or false, not {self.drop!r:.60}")
        if self.drop and self.agenda == "best-first":
            raise InputError(
                "drop needs an agenda in which each mention has its own step, and best-first has "
                "none; use left-to-right or easy-first"
            )

    @property
    def actions(self) -> int:
        """How many an environment has: pass, the merges, and perhaps drop."""
        return 1 + self.max_candidates + bool(self.drop)

    def queue(self, boards: Boards) -> Queue:
        """An agenda is an order of the links, and a way to read them."""
        each = [self._ordered(board) for board in boards]
        links = _Ordered(*map(np.concatenate, zip(*each, strict=True)))
        starts = np.cumsum([0, *(len(ordered.scores) for ordered in each)])
        turn_starts = np.union1d(starts, np.flatnonzero(np.diff(links.turns)) + 1)
        return Queue(
            links.anaphors,
            links.antecedents,
            links.scores,
            turn_ends=np.repeat(turn_starts[1:], np.diff(turn_starts)),
            starts=starts,
            mentions=boards.sizes,
            merged=np.concatenate([board.merged for board in boards]),
            merged_starts=np.cumsum([0, *(len(board.merged) for board in boards)]),
            mode=self._mode,
            drop=bool(self.drop),
        )

    def width(self, queue: Queue) -> int:
        """The most merges that a step can offer, and at least 1."""
        longest_turn = int((queue.turn_ends - np.arange(len(queue.turn_ends))).max(initial=1))
        if self.drop:  # it has the same number in every document
            return max(self.max_candidates, longest_turn - 1 if self._mode == AS_RECORDED else 1)
        return longest_turn if self._mode == AS_RECORDED else min(longest_turn, self.max_candidates)

    @property
    def _mode(self) -> int:
        if isinstance(self.agenda, Script):
            return AS_RECORDED
        return BEST_FIRST if self.agenda == "best-first" else BY_ANAPHOR

    def _ordered(self, board: Board) -> _Ordered:
        if isinstance(self.agenda, Script):
            return _scripted(self.agenda, len(board.mentions), self.drop)
        links = _with_a_turn_each(board) if self.drop else board.links
        if self.agenda == "left-to-right":
            return _Ordered(links.anaphors, links.antecedents, links.scores, links.anaphors)
        best = np.searchsorted(links.anaphors, links.anaphors)  # each anaphor's first link
        if self.agenda == "easy-first":
            order = np.argsort(-links.scores[best], kind="stable")
            turns = links.anaphors[order]
        else:
            kept = np.flatnonzero(np.arange(len(best)) - best < self.links_per_mention)
            order = kept[np.argsort(-links.scores[kept], kind="stable")]
            turns = np.zeros_like(order)  # any link can be offered beside any other
        return _Ordered(links.anaphors[order], links.antecedents[order], links.scores[order], turns)


def _with_a_turn_each(board: Board) -> Links:
    """A mention without links gets one to itself, which offers no merge and is the easiest."""
    links = board.links
    lone = np.setdiff1d(np.arange(board.begins_at, len(board.scored)), links.anaphors)
    places = links.anaphors.searchsorted(lone)
    i, j = (np.insert(ends, places, lone) for ends in (links.anaphors, links.antecedents))
    return Links(i, j, np.insert(links.scores, places, np.inf))


def _scripted(script: Script, mentions: int, drop: bool) -> _Ordered:
    steps = script.steps
    if drop:
        steps = [[(own, own), *step] for own, step in zip(script.mentions, steps, strict=True)]
    anaphors = whole_numbers("anaphors", [i for step in steps for i, _ in step])
    antecedents = whole_numbers("antecedents", [j for step in steps for _, j in step])
    scores = np.zeros(len(anaphors))
    Links(anaphors, antecedents, scores).check(mentions)
    lengths = np.array([len(step) for step in steps], np.int64)
    return _Ordered(anaphors, antecedents, scores, np.arange(len(lengths)).repeat(lengths))
