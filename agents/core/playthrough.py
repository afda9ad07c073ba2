"""One game of the loop, seen a state at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from clustercoref.agents.core.encoding import GIVEN, encode_document
from clustercoref.agents.core.loop import ChooseActions, Watch, roll_out
from clustercoref.agents.core.model import Mentions
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.core.scores import Scores
from clustercoref.document import Document, Span
from clustercoref.envs import Episode, Episodes, Offers, State
from clustercoref.envs.core.boards import Board
from clustercoref.envs.core.dynamics import Ints
from clustercoref.errors import InputError
from clustercoref.metrics import Metric

Choose = Callable[[Episode, Scores], int]


@dataclass(frozen=True, eq=False, repr=False)
class PlayedState(State):
    """It keeps its encoding, so that a learner can score it again."""

    _encoded_by: BatchPolicy = field(kw_only=True)
    _text: Passage = field(kw_only=True)  # without its gold
    _encoded: Any = field(kw_only=True)


class Step(NamedTuple):
    """One decision: the state before it, the policy's scores, the action and its reward."""

    state: State
    scores: Scores
    action: int
    reward: float


@dataclass(frozen=True)
class Playthrough:
    """A policy's game on one document: its steps in order, and the finished episode."""

    steps: tuple[Step, ...]
    episode: Episode  # at its end

    @property
    def states(self) -> list[State]:
        return [step.state for step in self.steps]

    @property
    def total_reward(self) -> float:
        return sum(step.reward for step in self.steps)

    @property
    def document(self) -> Document:
        """The document with the policy's clusters, singletons included."""
        return self.episode.state.document.with_clusters(self.episode.clusters)


def greedy(episode: Episode, scores: Scores) -> int:
    return int(scores.argmax())


def play(
    policy: BatchPolicy,
    document: Document,
    *,
    mentions: Mentions = None,
    reward: str | Metric = "b3",
    singletons: str = "keep",
    choose: Choose = greedy,
    start: Iterable[Iterable[Span]] = (),
) -> Playthrough:
    """Play one episode of the policy's own game. `choose` picks each action from its scores.

    The mentions are those of the policy's detector, or the gold ones if it has none; `mentions`
    can be "gold" or another detector. `start` has the clusters of those that begin merged. The
    steps run without gradients. `encode` runs in the caller's mode, and so does dropout: use
    `evaluating(policy)` unless you are training.
    """
    encoded = encode_document(policy, document, mentions)
    encoded = encoded._replace(board=_starting_from(start, encoded.board))
    return play_through(
        partial(roll_out, [encoded], 1, reward=reward, singletons=singletons), choose
    )


def _starting_from(start: Iterable[Iterable[Span]], board: Board) -> Board:
    place = {span: i for i, span in enumerate(board.mentions)}
    try:
        clusters = [[place[Span(*span)] for span in cluster] for cluster in start]
    except KeyError as error:
        raise InputError(f"start has {error}, which is not among the mentions in play") from None
    except TypeError:
        raise InputError("start must be clusters of (start, end), as a document's are") from None
    return board.with_clusters(clusters, board.mentions) if clusters else board


def play_through(roll: Callable[[ChooseActions, Watch], Rollouts], choose: Choose) -> Playthrough:
    """`roll` plays one game of one document."""
    views: list[Episode] = []

    def watch(episodes: Episodes) -> None:
        views[:] = views or [Episode._of(episodes)]

    def choose_one(offers: Offers, scores: Scores) -> Ints:
        return np.array([choose(views[0], scores[0, : offers._listed(0)]) or 0])

    played = roll(choose_one, watch)
    [(policy, gold, _, encoded)] = played.documents
    text = gold.without_clusters().with_outputs({GIVEN: gold.outputs.get(GIVEN)})
    state_of = partial(PlayedState, _encoded_by=policy, _text=text, _encoded=encoded)
    steps = tuple(
        Step(state_of(offers, 0), scores[: offers._listed(0)], int(action), float(reward))
        for offers, [scores], [action], [reward] in played.moves
    )
    return Playthrough(steps, Episode._of(played.episodes))
