"""A batch of games without their gold: all that a policy may see, or look ahead in."""

import copy
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustercoref.envs.core import dynamics
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Boards
from clustercoref.envs.core.checks import chosen_rows, whole_numbers
from clustercoref.envs.core.cluster_features import Summaries
from clustercoref.envs.core.dynamics import BY_ANAPHOR, DROPPED, Ints, Offered, Position
from clustercoref.envs.core.offers import Carrier, Offers
from clustercoref.envs.core.trees import Trees
from clustercoref.errors import InputError


class Games:
    """Each game is on one of the boards. `offers` has a row for each, and `step` moves them all.

    The position keeps the games that have ended too, since old offers still read them. So a row
    of the batch and a game of the position are numbered apart, and `_playing` leads between them.
    """

    def __init__(self, boards: Boards, rules: Rules, board_of_each: ArrayLike) -> None:
        self._boards, self._rules, self._queue = boards, rules, rules.queue(boards)
        chosen = chosen_rows(board_of_each, len(boards))
        links = 0 if self._queue.mode == BY_ANAPHOR else int(np.diff(self._queue.starts).max())
        self._position = Position.empty(len(chosen), int(boards.sizes.max()), links)
        self._playing = rows = np.arange(len(chosen))  # [rows]: each one's game in the position
        self._offered = Offered.empty(len(chosen), rules.width(self._queue))
        self._summaries: dict[bool, Summaries] = {}  # by whether the syntax is hidden
        self._memory: Any = None  # [rows, ...]: a recurrent policy's
        self._carrier: Carrier | None = None
        self._trees = Trees(boards)
        dynamics.start(self._queue, self._position, rows, chosen, rows, self._offered)

    def __len__(self) -> int:
        return len(self._playing)

    @property
    def offers(self) -> Offers:
        """What each game offers now. A game that is over offers no merge."""
        steps = self._position.steps.take(self._playing)
        memory = self._memory, self._carrier
        return Offers(self, self._boards, self._playing, steps, self._offered, *memory)

    @property
    def done(self) -> NDArray[np.bool_]:
        """[games]: which are over."""
        return self._offered.turns[:, 0] < 0

    def step(self, actions: ArrayLike) -> None:
        """Take an action in every game. In one that is over, that must be 0."""
        self._take(whole_numbers("the actions", actions, len(self)))

    def select(self, games: ArrayLike) -> "Games":
        """Independent copies of these games, in this order. One may be named several times."""
        rows = chosen_rows(games, len(self))
        twin = self._copies(self._playing[rows], self._offered.rows(rows))
        twin._memory = None if self._memory is None else self._memory[rows]
        return twin

    @staticmethod
    def join(batches: Iterable["Games"]) -> "Games":
        """One batch with copies of all their games. They must be forks of the same play."""
        parts = [games.select(np.arange(len(games))) for games in batches]
        if not parts or any(part._queue is not parts[0]._queue for part in parts):
            raise InputError("only games that were forked from the same play can be joined")
        twin, offers = copy.copy(parts[0]), Offers._joined([part.offers for part in parts])
        tables = zip(*(part._position for part in parts), strict=True)
        twin._position, twin._playing = (
            Position(*map(np.concatenate, tables)),
            np.arange(len(offers)),
        )
        twin._offered, twin._memory = offers._offered, offers.memory
        sources = ((part._trees, game) for part in parts for game in range(len(part)))
        twin._trees = twin._trees.copies(sources, twin._position)
        return twin

    def _take(self, actions: Ints) -> Ints:
        """Returns each row's merged nodes and their new one, or its dropped mention: [rows, 3]."""
        shown = None if self._memory is None else self.offers
        before, merged = self._offered, np.empty((len(actions), 3), np.int64)
        after = Offered.empty(*before.scores.shape)
        row = dynamics.take(
            self._queue, self._position, self._playing, before, actions, merged, after
        )
        if row >= 0:
            raise self.offers._no_action(row, actions[row])
        self._offered = after
        if shown is not None and self._carrier:
            self._memory = self._carrier.remember(shown, actions)
        return merged

    def _restarted(self, rows: Ints, boards: Ints) -> "Games":
        """The batch that takes over from this one, with new games in these rows."""
        offered = Offered._make(map(np.copy, self._offered))
        if self._playing.max() + len(rows) < len(self._position.board):
            twin = copy.copy(self)
            twin._playing, twin._offered = self._playing.copy(), offered
        else:
            twin = self._copies(self._playing, offered, spare=len(self))
        twin._playing[rows] = games = twin._playing.max() + 1 + np.arange(len(rows))
        dynamics.start(twin._queue, twin._position, games, boards, rows, offered)
        return twin

    def _copies(self, games: Ints, offered: Offered, spare: int = 0) -> "Games":
        twin = copy.copy(self)
        twin._position = self._position.copies(games, spare)
        twin._playing, twin._offered, twin._summaries = np.arange(len(games)), offered, {}
        twin._memory, twin._trees = None, self._trees_of(games, twin._position)
        return twin

    def _as_at(self, games: Ints, steps: Ints, offered: Offered) -> "Games":
        """Copies of these games as they were after so many steps, when they offered that."""
        past, moved_on = self._copies(games, offered), steps < self._position.steps[games]
        for game in np.unique(games[moved_on]):
            rows = np.flatnonzero(moved_on & (games == game))
            replay = self._copies(np.array([game]), Offered.empty(1, offered.scores.shape[1]))
            only, board = replay._playing, self._position.board[[game]]
            dynamics.start(self._queue, replay._position, only, board, only, replay._offered)
            for step in range(steps[rows].max() + 1):
                if len(due := rows[steps[rows] == step]):
                    for ours, theirs in zip(past._position, replay._position, strict=True):
                        np.asarray(ours)[due] = theirs
                replay.step(self._position.actions[[game], step])
        if moved_on.any():
            past._trees = self._trees_of(games, past._position)
        return past

    def _trees_of(self, games: Ints, copies: Position) -> Trees:
        return self._trees.copies(zip(repeat(self._trees), games.tolist()), copies)

    def _merges_so_far(self, rows: Ints) -> Ints:
        """[merges, all rows, 3]: these rows' merges and drops, laid out as `_take` returns them."""
        p, games = self._position, self._playing[rows]
        firsts = self._boards.sizes[p.board[games]]
        counts, dropped = p.nodes[games] - firsts, p.marks[games] <= DROPPED
        totals = counts + dropped.sum(axis=1)
        merges = np.full((totals.max(initial=0), len(self), 3), -1)
        for k in np.flatnonzero(totals):
            nodes = firsts[k] + np.arange(counts[k])
            merges[: counts[k], rows[k]] = np.column_stack([p.parts[games[k], nodes], nodes])
            merges[counts[k] : totals[k], rows[k], 0] = np.flatnonzero(dropped[k])
        return merges

    def _labels(self, mentions: int) -> Ints:
        """[games, mentions]: the mention that leads each one's cluster, or -1 if it is dropped."""
        labels = self._position.leaders[self._playing, :mentions].astype(np.int64)
        while ((above := np.take_along_axis(labels, labels, axis=1)) != labels).any():
            labels = above
        return np.where(self._position.marks[self._playing, :mentions] <= DROPPED, -1, labels)

    def _summaries_on(self, boards: Boards) -> Summaries:
        """`boards` are the games' own, or the same without their syntax."""
        if (hidden := boards is not self._boards) not in self._summaries:
            self._summaries[hidden] = Summaries.empty(self._position, boards.leaves)
        return self._summaries[hidden]
