"""Games with their rewards: a batch of them, and one alone."""

import copy
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from clustercoref.document import Clusters, Document
from clustercoref.envs.core.agendas import Rules, Script
from clustercoref.envs.core.boards import AnyLinks, Board, Boards, Prepared, as_spans
from clustercoref.envs.core.checks import chosen_rows, whole_number, whole_numbers
from clustercoref.envs.core.dynamics import Ints, Reals
from clustercoref.envs.core.games import Games
from clustercoref.envs.core.observations import surface_features
from clustercoref.envs.core.offers import Offers
from clustercoref.envs.core.rewards import Scorer, make_scorer, spurious_entities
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
        self._documents, self._scoring = documents, (reward, singletons)
        self._scorer = self._new_scorer(shaped=not rules.drop)
        self._true_scorer: Scorer | None = None  # only those who ask pay for a second one
        self._has_gold = np.array([bool(document.clusters) for document in documents], np.float64)
        self._all_have_gold = bool(self._has_gold.all())
        self._start_scoring(np.arange(len(self)))

    def __len__(self) -> int:
        return len(self._games)

    @property
    def scores(self) -> Reals:
        """[games]: what the rewards are the changes in, from 0 to 1. Without gold it is 0."""
        return self._scores.copy()

    @property
    def true_scores(self) -> Reals:
        """[games]: the metric of the clusters that stand.

        It differs from `scores` where a game without drop has spurious mentions.
        """
        if not self._is_shaped:
            return self.scores
        if self._true_scorer is None:
            self._true_scorer = self._new_scorer(shaped=False)
            self._catch_up(self._true_scorer, np.arange(len(self)))
        return self._true_scorer.scores * self._paid

    def step(self, actions: ArrayLike) -> Reals:
        """Take an action in every game, and return their rewards."""
        return self._take(whole_numbers("the actions", actions, len(self)))

    def action_rewards(self) -> Reals:
        """[games, actions]: the reward of each; 0 for pass, and for masked ones."""
        nodes = self._games._offered.nodes
        if self._games._queue.drop:
            nodes = np.pad(nodes, ((0, 0), (0, 1), (0, 0)), constant_values=-1)
            nodes[:, -1, 0] = self._games._offered.turns[:, 1]
        rewards = np.zeros((len(self), 1 + nodes.shape[1]))
        self._scorer.try_merges(nodes, rewards)
        if not self._all_have_gold:
            rewards[self._paid == 0] = 0
        return rewards

    def select(self, games: ArrayLike) -> "Episodes":
        """Independent copies of these games, in this order. One may be named several times."""
        twin, rows = copy.copy(self), chosen_rows(games, len(self))
        twin._games, twin._scorer = self._games.select(rows), self._scorer.select(rows)
        twin._true_scorer = self._true_scorer and self._true_scorer.select(rows)
        twin._paid, twin._scores = self._paid[rows], self._scores[rows]
        twin.offers = twin._games.offers
        return twin

    def _take(self, actions: Ints) -> Reals:
        merged, before = self._games._take(actions), self._scores
        if np.count_nonzero(actions):  # a pass changes no score
            self._scorer.merge(merged)
            if self._true_scorer:
                self._true_scorer.merge(merged)
            self._scores = self._scorer.scores * self._paid
        self.offers = self._games.offers
        return self._scores - before

    def _restart(self, rows: Ints, boards: Ints) -> None:
        self._games = self._games._restarted(rows, boards)
        self._start_scoring(rows)

    def _start_scoring(self, rows: Ints) -> None:
        self.offers = self._games.offers
        for scorer in filter(None, (self._scorer, self._true_scorer)):
            self._catch_up(scorer, rows)
        self._paid = self._has_gold[self.offers.documents]
        self._scores = self._scorer.scores * self._paid

    def _catch_up(self, scorer: Scorer, rows: Ints) -> None:
        scorer.start(rows, self.offers.documents[rows])
        for merged in self._games._merges_so_far(rows):
            scorer.merge(merged)

    def _new_scorer(self, shaped: bool) -> Scorer:
        return make_scorer(self._documents, self._games._boards, len(self), *self._scoring, shaped)

    @cached_property
    def _is_shaped(self) -> bool:
        both = zip(self._documents, self._games._boards, strict=True)
        spurious = (gold.clusters and spurious_entities(gold, board.scored) for gold, board in both)
        return not self._games._queue.drop and any(spurious)


class Episode:
    """One game. Every mention starts alone, unless one of the `clusters` has its index."""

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
        features: Features | None = surface_features,
        drop: bool = False,
        clusters: Iterable[Iterable[int]] | None = None,
    ) -> None:
        rules = Rules(agenda, max_candidates, links_per_mention, drop)
        spans = document.mentions if mentions is None else as_spans(mentions)
        board = Board.of(document, spans, links)
        if clusters is not None:
            board = board.with_clusters(clusters, spans)
        self._watch(Episodes([document], Boards([board]), rules, [0], reward, singletons), features)

    @classmethod
    def _of(cls, batch: Episodes, features: Features | None = surface_features) -> "Episode":
        """The view of a batch of one."""
        episode = cls.__new__(cls)
        episode._watch(batch, features)
        return episode

    def _watch(self, batch: Episodes, features: Features | None) -> None:
        self._batch, self._state = batch, State(batch.offers, 0, features)

    @property
    def state(self) -> State:
        if self._state._of is not self._batch.offers:
            self._watch(self._batch, self._state._features)
        return self._state

    @property
    def done(self) -> bool:
        return bool(self._batch.offers._offered.turns.item(0) < 0)

    @property
    def score(self) -> float:
        """What the rewards are the changes in, from 0 to 1."""
        return self._batch._scores.item(0)

    @property
    def true_score(self) -> float:
        """The metric of the clusters that stand, which takes no spurious mention for an entity."""
        return self._batch.true_scores.item(0) if self._batch._is_shaped else self.score

    @property
    def clusters(self) -> Clusters:
        """The clusters now, as spans."""
        return spans_of(self.state)

    def step(self, action: int) -> float:
        """Take an action, and return its reward."""
        return self._batch.step([whole_number("an action", action)]).item(0)

    def action_rewards(self) -> list[float]:
        """The reward of pass, which is 0, and of each candidate. With drop, of all actions."""
        listed = self._batch.offers._listed(0)
        rewards: list[float] = self._batch.action_rewards()[0, :listed].tolist()
        return rewards

    def clone(self) -> "Episode":
        return Episode._of(self._batch.select([0]), self._state._features)


def spans_of(state: State) -> Clusters:
    spans = state.mentions
    return tuple(tuple(spans[i] for i in cluster) for cluster in state.clusters)
