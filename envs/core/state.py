"""One row of `Offers`, as Python objects."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.document import Document, Span
from clustercoref.envs.core.describing import describe
from clustercoref.envs.core.dynamics import DROPPED
from clustercoref.envs.core.links import Link
from clustercoref.envs.core.members import Cluster, clusters_at
from clustercoref.envs.core.observations import Observation, observe, surface_features
from clustercoref.features.pairs import Floats

if TYPE_CHECKING:
    from clustercoref.envs.core.offers import Offers

Features = Callable[["State"], Any]  # anything that numpy reads as [actions, width]


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """An immutable snapshot. Action 0 is pass, and action k merges `candidates[k - 1]`.

    A cluster is a tuple of indices into `mentions`. A candidate is the anaphor's cluster and the
    antecedent's, and `links` holds the pair of mentions that put each candidate on offer.
    """

    _of: "Offers"
    _row: int
    _features: Features | None = surface_features

    def __repr__(self) -> str:
        return f"State(candidates={self.candidates}, links={self.links})"

    @cached_property
    def offers(self) -> "Offers":
        """The same as arrays, with one row."""
        return self._of if len(self._of) == 1 else self._of[self._row : self._row + 1]

    @property
    def document(self) -> Document:
        return self._of._board(self._row).document

    @property
    def mentions(self) -> tuple[Span, ...]:
        return self._of._board(self._row).mentions

    @property
    def current(self) -> int | None:
        """The step's mention, unless the game is over. Under best-first, the first anaphor."""
        mention: int = self._of._offered.turns.item(self._row, 0)
        return mention if mention >= 0 else None

    @property
    def drop_action(self) -> int | None:
        """The number of drop, where this step offers it."""
        return 1 + self._of.width if self._of._offered.turns[self._row, 1] >= 0 else None

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """For each candidate, the pair of mentions that put it on offer."""
        offered = self._of._offered
        columns = offered.anaphors, offered.antecedents, offered.scores
        return tuple(map(Link, *(self._own(column).tolist() for column in columns)))

    @cached_property
    def candidates(self) -> tuple[tuple[Cluster, Cluster], ...]:
        """The merges on offer, each as the anaphor's cluster and the antecedent's."""
        clusters = self._clusters_at(self._own(self._of._offered.nodes).ravel())
        return tuple(zip(clusters[::2], clusters[1::2], strict=True))

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        """All clusters that stand, singletons included, in the order of their first mentions."""
        games, game, step = self._of._games, self._of._game[self._row], self._of._step[self._row]
        p, nodes = games._position, self._of._board(self._row).first_nodes
        actions = p.actions[game, :step]
        nodes += int(np.count_nonzero((actions > 0) & (actions <= self._of.width)))
        marks = p.marks[game, :nodes]
        standing = np.flatnonzero((marks > DROPPED) | (marks < DROPPED - step))
        tops = np.setdiff1d(standing, p.parts[game, :nodes])
        return tuple(sorted(self._clusters_at(tops)))

    @cached_property
    def link_features(self) -> Floats:
        """A row per candidate: distances, matches and agreement of the two linked mentions."""
        return self._own(self._of.link_features)

    @cached_property
    def cluster_features(self) -> Floats:
        """A row per candidate: the two clusters' sizes, agreement, names, speakers and recency."""
        return self._own(self._of.cluster_features)

    @cached_property
    def observation(self) -> Observation:
        """A row of `features` per action, padded with zeros, and the `action_mask`."""
        return self.observe(self._features)

    def observe(self, features: Features | None) -> Observation:
        """The observation that an environment with these features would give."""
        observation = {name: rows[0] for name, rows in observe(self.offers, features).items()}
        for array in observation.values():
            array.flags.writeable = False
        return observation

    def after(self, action: int) -> "State":
        """The state that an action leads to. The game itself does not move."""
        games = self.offers.fork()
        games.step([action])
        return State(games.offers, 0, self._features)

    def describe(self, context: int = 5) -> str:
        """The step as a short text, with so many tokens on each side of a mention."""
        return describe(self, context)

    @property
    def _ends(self) -> tuple[tuple[int, int], ...]:
        """Of each link, its anaphor and its antecedent."""
        columns = self._of._offered.anaphors, self._of._offered.antecedents
        return tuple(zip(*(self._own(column).tolist() for column in columns), strict=True))

    def _own(self, table: NDArray[Any]) -> NDArray[Any]:
        return table[self._row, : self._of._offered.counts[self._row]]

    def _clusters_at(self, nodes: NDArray[np.int64]) -> list[Cluster]:
        return clusters_at(self._of._games._position, self._of._game[self._row], nodes)
