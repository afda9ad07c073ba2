"""Played games, as arrays that a learner builds its loss from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.scores import Scores
from clustercoref.envs import Episodes, Offers
from clustercoref.envs.core.dynamics import Ints


class Move(NamedTuple):
    """One step of all games. Those that are over pass, for no reward."""

    offers: Offers
    scores: Scores  # [games, actions], -inf where masked
    actions: Ints  # [games]
    rewards: NDArray[np.float64]  # [games]


@dataclass(frozen=True)
class Rollouts:
    """Games played to their end: all those of the first document, then those of the next."""

    documents: Sequence[EncodedDocument]
    moves: Sequence[Move]
    episodes: Episodes  # at their end
    encoded: Any  # of all the documents

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        """[steps, games]: whether a game was still going."""
        return ~self._stacked([move.offers.done for move in self.moves], np.bool_)

    @cached_property
    def actions(self) -> Ints:
        """[steps, games]"""
        return self._stacked([move.actions for move in self.moves], np.int64)

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        """[steps, games]"""
        return self._stacked([move.rewards for move in self.moves], np.float64)

    @cached_property
    def offers(self) -> Offers:
        """A row for every step of every game, in the order of `actions[live]`."""
        return Offers._joined([move.offers for move in self.moves])[self.live.ravel()]

    @cached_property
    def next_rows(self) -> Ints:
        """[rows]: the row of `offers` that each one's action led to, or -1 where its game ended."""
        rows = np.full((len(self.moves) + 1, len(self.episodes)), -1)
        rows[:-1][self.live] = np.arange(self.live.sum())
        following: Ints = rows[1:][self.live]
        return following

    @property
    def mentions(self) -> Ints:
        """[games]: how many mentions each one's document has, up to the end of its piece."""
        counts = [len(document.board.scored) for document in self.documents]
        return np.repeat(counts, len(self.episodes) // len(counts))

    def links_taken(self, game: int) -> list[tuple[int, int]]:
        """The anaphor and the antecedent of each merge of a game; of a drop, its mention twice."""
        return [
            (int(offers.anaphors[game, action - 1]), int(offers.antecedents[game, action - 1]))
            if action <= offers.width
            else (int(offers.current[game]), int(offers.current[game]))
            for offers, _, actions, _ in self.moves
            if (action := actions[game])
        ]

    def _stacked(self, rows: list[Any], kind: type) -> NDArray[Any]:
        return np.array(rows, kind).reshape(len(rows), len(self.episodes))
