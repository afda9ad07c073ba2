"""A batch of games without their gold: all that a policy may see, or look ahead in."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clustercoref.envs.core import dynamics
from clustercoref.envs.core.agendas import Agenda, Rules
from clustercoref.envs.core.boards import Boards
from clustercoref.envs.core.cluster_features import Summaries
from clustercoref.envs.core.dynamics import Ints, Offered, Position
from clustercoref.envs.core.links import Links
from clustercoref.envs.core.members import Cluster, clusters_at
from clustercoref.envs.core.offers import Offers
from clustercoref.errors import InputError


class Games:
    """Each game is on one of the boards. `offers` has a row for each, and `step` moves them all."""

    def __init__(self, boards: Boards, rules: Rules, board_of_each: ArrayLike) -> None:
        self._boards, self._rules, self._queue = boards, rules, rules.queue(boards)
        chosen, links = np.array(board_of_each, np.int64), int(np.diff(self._queue.starts).max())
        turns = self._queue.turn_ends - np.arange(len(self._queue.turn_ends))
        widest = links if self._queue.best_first else int(turns.max(initial=0))
        self._width = max(min(rules.max_candidates, widest), 1)
        most = int(boards.sizes.max()), links if self._queue.best_first else 0
        self._position = Position.empty(len(chosen), *most)
        self._begin(Offered.empty(len(chosen), self._width), agendas={}, logs={})
        self._restart(self._every, chosen)

    def __len__(self) -> int:
        return len(self._every)

    @property
    def offers(self) -> Offers:
        """What each game offers now. A game that is over offers no merge."""
        return Offers(self, self._boards, self._every, self._steps, self._offered)

    def step(self, actions: ArrayLike) -> None:
        """Take an action in every game. In one that is over, that must be 0."""
        self._take(actions)

    def select(self, games: ArrayLike) -> "Games":
        """Independent copies of these games, in this order. One may be named several times."""
        chosen, twin = self._every[np.asarray(games)], copy.copy(self)
        twin._position = Position(*(array[chosen] for array in self._position))
        sources = list(enumerate(chosen.tolist())) if self._agendas else []
        twin._begin(
            self._offered.rows(chosen),
            agendas={new: self._agendas[old].clone() for new, old in sources},
            logs={new: list(self._logs[old]) for new, old in sources},
        )
        return twin

    def _begin(
        self, offered: Offered, agendas: dict[int, Agenda], logs: dict[int, list[int]]
    ) -> None:
        self._every = np.arange(len(offered.counts))
        self._offered, self._steps = offered, self._position.steps.copy()
        self._agendas, self._logs = agendas, logs  # by game, for an agenda in Python
        self._summaries: list[tuple[Boards, Summaries]] = []

    def _take(self, actions: ArrayLike) -> Ints:
        """Returns each game's two merged nodes and their new one, or -1: [games, 3]."""
        actions = np.array(actions)
        if actions.shape != self._every.shape or actions.dtype.kind not in "iub":
            raise InputError(f"expected a whole number for each of {len(self)} games: {actions!r}")
        actions, merged = actions.astype(np.int64, copy=False), np.empty((len(self), 3), np.int64)
        counts, after = self._offered.counts, Offered.empty(len(merged), self._width)
        g = dynamics.take(self._queue, self._position, self._offered, actions, merged, after)
        if g >= 0:
            raise InputError(f"no action {actions[g]}; this step has 0 to {counts[g]}")
        for g, agenda in self._agendas.items():
            if counts[g]:
                agenda.resolve(passed=not actions[g])
                self._logs[g].append(int(actions[g]))
        self._offered = after
        self._complete_offers(self._every)
        return merged

    def _restart(self, games: Ints, boards: Ints) -> None:
        """Begin new games in these places. Offers from before can no longer be read."""
        dynamics.start(self._queue, self._position, games, boards)
        for _, summaries in self._summaries:
            summaries.done[games] = 0
        if isinstance(agenda := self._rules.agenda, Agenda):
            for g in games.tolist():
                self._agendas[g], self._logs[g] = agenda.clone(), []
        dynamics.offer(self._queue, self._position, games, self._offered)
        self._complete_offers(games)

    def _complete_offers(self, games: Ints) -> None:
        self._steps = self._position.steps.copy()
        for g in games.tolist() if self._agendas else ():
            self._ask_agenda(g)

    def _ask_agenda(self, g: int) -> None:
        clusters = _ClusterOf(self._position, g, int(self._boards.sizes[self._position.board[g]]))
        links = self._agendas[g].offer(clusters)
        Links.of(links).check(len(clusters))
        if (extra := len(links) - self._width) > 0:
            self._width, self._offered = len(links), self._offered.widened(extra)
        offered = self._offered
        offered.counts[g] = len(links)
        for k, (i, j, score) in enumerate(links):
            offered.anaphors[g, k], offered.antecedents[g, k], offered.scores[g, k] = i, j, score
            offered.nodes[g, k] = one, other = clusters.node(i), clusters.node(j)
            if one == other:
                raise InputError(f"step {self._steps[g] + 1} offers to merge a cluster with itself")

    def _summaries_on(self, boards: Boards) -> Summaries:
        for known, summaries in self._summaries:
            if known is boards:
                return summaries
        self._summaries.append((boards, Summaries.empty(self._position, boards.leaves)))
        return self._summaries[-1][1]

    def _actions_of(self, g: int) -> Ints:
        taken = self._logs[g] if self._agendas else self._position.actions[g, : self._steps[g]]
        return np.array(taken, np.int64)

    def _as_at(self, games: Ints, steps: Ints) -> "Games":
        """Copies of these games as they were after so many steps."""
        if (steps == self._steps[games]).all():
            return self.select(games)
        past = self.select(games)
        for g in np.unique(games).tolist():
            replay, taken = self.select([g]), self._actions_of(g)
            replay._restart(replay._every, self._position.board[[g]])
            for step in range(steps[games == g].max() + 1):
                if step:
                    replay._take(taken[[step - 1]])
                past._overwrite(np.flatnonzero((games == g) & (steps == step)), replay)
        return past

    def _overwrite(self, places: Ints, one: "Games") -> None:
        for ours, theirs in zip(
            (*self._position, *self._offered, self._steps),
            (*one._position, *one._offered, one._steps),
            strict=True,
        ):
            np.asarray(ours)[places] = theirs
        for g in places.tolist() if self._agendas else ():
            self._agendas[g], self._logs[g] = one._agendas[0].clone(), list(one._logs[0])


class _ClusterOf(Sequence[Cluster]):
    """Each mention's cluster, looked up when it is asked for."""

    def __init__(self, position: Position, game: int, mentions: int) -> None:
        self._position, self._game, self._mentions = position, game, range(mentions)

    def __len__(self) -> int:
        return len(self._mentions)

    def __getitem__(self, mention: Any) -> Any:
        return clusters_at(self._position, self._game, np.array([self.node(mention)]))[0]

    def node(self, mention: int) -> int:
        p = self._position
        return dynamics.cluster_of(p.leaders, p.since, self._game, self._mentions[mention])
