"""A scorer follows the scores of a batch of games. Nothing else holds their gold."""

import copy
from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from clustercoref.document import Clusters, Document, Span
from clustercoref.envs.core import counts
from clustercoref.envs.core.boards import Boards
from clustercoref.envs.core.counts import Contingency, Keys, Search
from clustercoref.envs.core.dynamics import Ints, Reals
from clustercoref.errors import unknown
from clustercoref.metrics import Key, Metric, Scoreboard


class Scorer(Protocol):
    scores: Reals  # [games]

    def start(self, games: Ints, boards: Ints) -> None:
        """Begin these games anew, on these boards, with every mention alone."""

    def merge(self, merged: Ints) -> None:
        """Follow one step: [games, 3] has two nodes and their new one, or a dropped mention."""

    def try_merges(self, nodes: Ints, out: Reals) -> None:
        """Write the reward of merging `nodes[g, k]` to `out[g, 1 + k]`.

        A mention beside -1 stands for its drop, and two of -1 are left out.
        """

    def select(self, games: Ints) -> Self: ...


def make_scorer(
    documents: Sequence[Document],
    boards: Boards,
    games: int,
    reward: str | Metric,
    singletons: str,
    shaped: bool,
) -> Scorer:
    """A `shaped` one takes each spurious mention for an entity of its own.

    Without drop, the true score would pay for merging spurious mentions with one another.
    """
    keys = [
        document.clusters + (spurious_entities(document, board.scored) if shaped else ())
        for document, board in zip(documents, boards, strict=True)
    ]
    if isinstance(reward, Metric):
        return _PythonScorer(keys, boards, games, reward, singletons)
    if reward not in counts.METRICS:
        raise unknown("metric", reward, counts.METRICS)
    return _CompiledScorer(keys, boards, games, reward, singletons)


def spurious_entities(document: Document, mentions: tuple[Span, ...]) -> Clusters:
    gold = set(document.mentions)
    return tuple((span,) for span in mentions if span not in gold)


class _CompiledScorer:
    """For the built-in metrics: the kernels of `counts`."""

    def __init__(
        self, keys: list[Clusters], boards: Boards, games: int, metric: str, singletons: str
    ) -> None:
        most, smallest = int(boards.sizes.max()), 1 if singletons == "keep" else 2
        entity, size, following = np.full((3, len(boards), most), -1, np.int32)
        totals = np.zeros((len(boards), 3))
        for b, (entities, board) in enumerate(zip(keys, boards, strict=True)):
            key, place = Key(entities, singletons), {s: i for i, s in enumerate(board.scored)}
            totals[b] = key.mentions, len(key.sizes), key.links
            for spans in entities:
                played = sorted(place[span] for span in spans if span in place)
                for mention, after in zip(played, [*played[1:], -1], strict=False):
                    entity[b, mention] = played[0] if len(spans) >= smallest else -1
                    size[b, mention], following[b, mention] = len(spans), after
        kind = counts.METRICS.index(metric)
        scored = np.array([len(board.scored) for board in boards], np.int64)
        self._keys = Keys(entity, size, following, totals, scored, kind, smallest)
        self._table, self._search = Contingency.empty(games, most), Search.empty(most)
        self.scores = np.zeros(games)

    def start(self, games: Ints, boards: Ints) -> None:
        counts.start(self._keys, self._table, games, boards, self.scores)

    def merge(self, merged: Ints) -> None:
        counts.merge(self._keys, self._table, self._search, merged, self.scores)

    def try_merges(self, nodes: Ints, out: Reals) -> None:
        counts.try_merges(self._keys, self._table, self._search, nodes, self.scores, out)

    def select(self, games: Ints) -> Self:
        twin = copy.copy(self)
        twin._table = Contingency._make(column[games] for column in self._table)
        twin._search, twin.scores = Search.empty(self._keys.entity.shape[1]), self.scores[games]
        return twin


class _PythonScorer:
    """For a Metric of the user's: a Scoreboard for each game."""

    def __init__(
        self, keys: list[Clusters], boards: Boards, games: int, metric: Metric, singletons: str
    ) -> None:
        self._fresh = [
            Scoreboard(key, [[span] for span in board.scored], metric, singletons)
            for key, board in zip(keys, boards, strict=True)
        ]
        self._sizes, self.scores = boards.sizes, np.zeros(games)
        # By game: its scoreboard, and the id that it knows each node by.
        self._games: dict[int, tuple[Scoreboard, list[int]]] = {}

    def start(self, games: Ints, boards: Ints) -> None:
        for g, b in zip(games.tolist(), boards.tolist(), strict=True):
            self._games[g] = self._fresh[b].clone(), list(range(self._sizes[b]))
            self.scores[g] = self._fresh[b].score

    def merge(self, merged: Ints) -> None:
        for g, (one, other, node) in enumerate(merged.tolist()):
            if one >= 0:
                scoreboard, ids = self._games[g]
                scoreboard.merge(ids[one], ids[other] if other >= 0 else None)
                if node >= 0:
                    ids.append(min(ids[one], ids[other]))
                self.scores[g] = scoreboard.score

    def try_merges(self, nodes: Ints, out: Reals) -> None:
        for g, (scoreboard, ids) in self._games.items():
            for k, (one, other) in enumerate(nodes[g].tolist(), start=1):
                if one >= 0:
                    out[g, k] = scoreboard.delta(ids[one], ids[other] if other >= 0 else None)

    def select(self, games: Ints) -> Self:
        twin, chosen = copy.copy(self), (self._games[g] for g in games.tolist())
        twin._games = {g: (board.clone(), list(ids)) for g, (board, ids) in enumerate(chosen)}
        twin.scores = self.scores[games]
        return twin
