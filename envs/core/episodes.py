"""Games with their rewards: a batch of them, and one alone."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from clustercoref.document import Clusters, Document
from clustercoref.envs.core.agendas import Rules, Script
from clustercoref.envs.core.boards import AnyLinks, Board, Boards, Prepared
from clustercoref.envs.core.checks import chosen_rows, whole_number, whole_numbers
from clustercoref.envs.core.dynamics import Ints, Reals
from clustercoref.envs.core.games import Games
from clustercoref.envs.core.observations import surface_features
from clustercoref.envs.core.offers import Offers
from clustercoref.envs.core.rewards import make_scorer
from clustercoref.envs.core.state import Features, State
from clustercoref.metrics import Metric


class Episodes:
    """A batch of games, and the scorer that pays them. `offers` leads to the games alone."""

    offers: Offers
    _scores: Reals  # [games]
    _paid: Reals  # [games]: 1, or 0 in a document without gold

    def __init__(
        self,
        documents: Sequence[Document],
        boards: Boards,
        rules: Rules,
        board_of_each: ArrayLike,
        reward: str | Metric = "b3",
        singletons: str = "keep",
    ) -> None:
        self._games = Games(boards, rules, board_of_each)
        self._scorer = make_scorer(documents, boards, len(self), reward, singletons)
        self._has_gold = np.array([bool(document.clusters) for document in documents], np.float64)
        self._start_scoring(np.arange(len(self)))

    def __len__(self) -> int:
        return len(self._games)

    @property
    def scores(self) -> Reals:
        """[games]: the reward's metric now, from 0 to 1. Without gold it is 0."""
        return self._scores.copy()

    def step(self, actions: ArrayLike) -> Reals:
        """Take an action in every game, and return their rewards."""
        return self._take(whole_numbers("the actions", actions, len(self)))

    def action_rewards(self) -> Reals:
        """[games, 1 + width]: the reward of each action; 0 for pass, and for masked ones."""
        rewards = np.zeros((len(self), 1 + self._games._offered.scores.shape[1]))
        self._scorer.try_merges(self._games._offered.nodes, rewards)
        rewards[self._paid == 0] = 0
        return rewards

    def select(self, games: ArrayLike) -> "Episodes":
        """Independent copies of these games, in this order. One may be named several times."""
        twin, rows = copy.copy(self), chosen_rows(games, len(self))
        twin._games, twin._scorer = self._games.select(rows), self._scorer.select(rows)
        twin._paid, twin._scores = self._paid[rows], self._scores[rows]
        twin.offers = twin._games.offers
        return twin

    def _take(self, actions: Ints) -> Reals:
        self._scorer.merge(self._games._take(actions))
        before, self._scores = self._scores, self._scorer.scores * self._paid
        self.offers = self._games.offers
        return self._scores - before

    def _restart(self, rows: Ints, boards: Ints) -> None:
        self._games = self._games._restarted(rows, boards)
        self._start_scoring(rows)

    def _start_scoring(self, rows: Ints) -> None:
        self.offers = self._games.offers
        self._scorer.start(rows, self.offers.documents[rows])
        for merged in self._games._merges_so_far(rows):  # those that a board begins with
            self._scorer.merge(merged)
        self._paid = self._has_gold[self.offers.documents]
        self._scores = self._scorer.scores * self._paid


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
        agenda: str | Script = "left-to-right",
        max_candidates: int = 32,
        links_per_mention: int = 8,
        features: Features = surface_features,
    ) -> None:
        rules = Rules(agenda, max_candidates, links_per_mention)
        board = Board.of(document, document.mentions if mentions is None else mentions, links)
        self._watch(Episodes([document], Boards([board]), rules, [0], reward, singletons), features)

    @classmethod
    def _of(cls, batch: Episodes, features: Features = surface_features) -> "Episode":
        """The view of a batch of one."""
        episode = cls.__new__(cls)
        episode._watch(batch, features)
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
        return self._batch.step([whole_number("an action", action)]).item(0)

    def action_rewards(self) -> list[float]:
        """The reward of pass, which is 0, and of each candidate."""
        rewards: list[float] = self._batch.action_rewards()[0, : 1 + self._merges].tolist()
        return rewards

    def clone(self) -> "Episode":
        return Episode._of(self._batch.select([0]), self._state._features)

    @property
    def _merges(self) -> int:
        return self._batch.offers._offered.counts.item(0)


def spans_of(state: State) -> Clusters:
    spans = state.mentions
    return tuple(tuple(spans[i] for i in cluster) for cluster in state.clusters)
