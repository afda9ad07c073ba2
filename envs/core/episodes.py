"""Games with their rewards: a batch of them, and one alone."""

import copy
import operator
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from clustercoref.document import Clusters, Document
from clustercoref.envs.core.agendas import Agenda, Rules
from clustercoref.envs.core.boards import AnyLinks, Board, Boards, Prepared
from clustercoref.envs.core.counts import Reals
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.games import Games
from clustercoref.envs.core.members import Cluster
from clustercoref.envs.core.observing import surface_features
from clustercoref.envs.core.offers import Offers
from clustercoref.envs.core.rewards import make_scorer, reward_key
from clustercoref.envs.core.state import Features, State
from clustercoref.metrics import Metric, Scoreboard


class Episodes:
    """A batch of games, and a ledger that pays them. `offers` leads to the games alone."""

    _scores: Reals

    def __init__(
        self,
        documents: Sequence[Document],
        boards: Boards,
        rules: Rules,
        board_of_each: ArrayLike,
        reward: str | Metric = "b3",
        singletons: str = "keep",
    ) -> None:
        self._documents, self._scoring = documents, (reward, singletons)
        self._games = games = Games(boards, rules, board_of_each)
        self._ledger = make_scorer(documents, boards, len(games), reward, singletons)
        self._has_gold = np.array([bool(document.clusters) for document in documents], np.float64)
        self._start_ledger(games._every)
        self.offers: Offers = games.offers

    def __len__(self) -> int:
        return len(self._games)

    @property
    def scores(self) -> Reals:
        """[games]: the reward's metric now, from 0 to 1. Without gold it is 0."""
        return self._scores.copy()

    def step(self, actions: ArrayLike) -> Reals:
        """Take an action in every game, and return their rewards."""
        self._ledger.merge(self._games._take(actions))
        before, self._scores = self._scores, self._ledger.scores * self._paid
        self.offers = self._games.offers
        return self._scores - before

    def action_rewards(self) -> Reals:
        """[games, 1 + width]: the reward of each action; 0 for pass, and for masked ones."""
        rewards = np.zeros((len(self), 1 + self.offers.width))
        self._ledger.try_merges(self.offers._offered.nodes, rewards)
        rewards[self._paid == 0] = 0
        return rewards

    def select(self, games: ArrayLike) -> "Episodes":
        """Independent copies of these games, in this order. One may be named several times."""
        twin, chosen = copy.copy(self), self._games._every[np.asarray(games)]
        twin._games, twin._ledger = self._games.select(chosen), self._ledger.select(chosen)
        twin._paid, twin.offers = self._paid[chosen], twin._games.offers
        twin._scores = self._scores[chosen]
        return twin

    def _restart(self, games: Ints, boards: Ints) -> None:
        self._games._restart(games, boards)
        self._start_ledger(games)
        self.offers = self._games.offers

    def _start_ledger(self, games: Ints) -> None:
        """It follows the merges that the games' boards begin with, too."""
        p = self._games._position
        self._ledger.start(games, p.board[games])
        firsts = self._games._boards.sizes[p.board[games]]
        given = np.full(((p.nodes[games] - firsts).max(initial=0), len(self), 3), -1)
        for g, first in zip(games, firsts, strict=True) if len(given) else ():
            nodes = np.arange(first, p.nodes[g])
            given[: len(nodes), g] = np.column_stack([p.parts[g, nodes], nodes])
        for merged in given:
            self._ledger.merge(merged)
        self._paid = self._has_gold[p.board]
        self._scores = self._ledger.scores * self._paid


class Episode:
    """One game. Every mention starts as its own cluster."""

    def __init__(
        self,
        document: Document,
        mentions: Iterable[tuple[int, int]] | None = None,
        links: AnyLinks | Prepared | None = None,
        *,
        reward: str | Metric = "b3",
        singletons: str = "keep",
        agenda: str | Agenda = "left-to-right",
        max_candidates: int = 32,
        links_per_mention: int = 8,
        features: Features = surface_features,
    ) -> None:
        rules = Rules(agenda, max_candidates, links_per_mention)
        board = Board.of(document, document.mentions if mentions is None else mentions, links)
        self._watch(Episodes([document], Boards([board]), rules, [0], reward, singletons), features)

    @classmethod
    def _of(cls, batch: Episodes) -> "Episode":
        """The view of a batch of one."""
        episode = cls.__new__(cls)
        episode._watch(batch, surface_features)
        return episode

    def _watch(self, batch: Episodes, features: Features) -> None:
        self._batch, self._state = batch, State(batch.offers, 0, features)

    @property
    def state(self) -> State:
        if self._state._of is not self._batch.offers:
            self._watch(self._batch, self._state._features)
        return self._state

    @property
    def done(self) -> bool:
        return not self._merges

    @property
    def score(self) -> float:
        """The reward's metric now, from 0 to 1."""
        return self._batch._scores.item(0)

    @property
    def clusters(self) -> Clusters:
        """The clusters now, as spans."""
        return spans_of(self.state)

    def step(self, action: int) -> float:
        """Take an action, and return its reward."""
        return self._batch.step([operator.index(action) if action else 0]).item(0)

    def action_rewards(self) -> list[float]:
        """The reward of pass, which is 0, and of each candidate."""
        rewards: list[float] = self._batch.action_rewards()[0, : 1 + self._merges].tolist()
        return rewards

    def scoreboard_of(self, clusters: Iterable[Cluster]) -> Scoreboard:
        """The reward's metric on any other clusters of these mentions."""
        spans = self.state.mentions
        key = reward_key(self._batch._documents[0], spans)
        return Scoreboard(key, [[spans[i] for i in c] for c in clusters], *self._batch._scoring)

    def clone(self) -> "Episode":
        twin = copy.copy(self)
        twin._watch(self._batch.select([0]), self._state._features)
        return twin

    @property
    def _merges(self) -> int:
        return self._batch.offers._offered.counts.item(0)


def spans_of(state: State) -> Clusters:
    spans = state.mentions
    return tuple(tuple(spans[i] for i in cluster) for cluster in state.clusters)
