"""Playing whole documents: one game step by step, or many for their clusters alone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustercoref.agents.core.beam import beam_search
from clustercoref.agents.core.model import Mentions, evaluating
from clustercoref.agents.core.released import Policy
from clustercoref.agents.core.rollouts import Reading, can_join, read, roll_out
from clustercoref.agents.core.scores import Scores
from clustercoref.document import Document
from clustercoref.envs import Episode, Episodes, Offers, State
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.episodes import spans_of
from clustercoref.errors import check_range
from clustercoref.metrics import Metric

Choose = Callable[[Episode, Scores], int]
# What one batch of documents may hold. An encoding's memory grows with its links.
_MOST_DOCUMENTS, _MOST_LINKS = 64, 500_000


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
    policy: Policy,
    document: Document,
    *,
    mentions: Mentions = None,
    reward: str | Metric = "b3",
    singletons: str = "keep",
    choose: Choose = greedy,
) -> Playthrough:
    """Play one episode. `choose` picks each action from the policy's scores.

    The mentions are those of the policy's detector, or the gold ones if it has none; `mentions`
    can be "gold" or another detector. The steps run without gradients. `encode` runs in the
    caller's mode, and so does dropout: use `evaluating(policy)` unless you are training.
    """
    return play_reading(read(policy, document, mentions), choose, reward, singletons)


def play_reading(
    reading: Reading, choose: Choose, reward: str | Metric, singletons: str
) -> Playthrough:
    views: list[Episode] = []
    seen: list[tuple[State, Scores]] = []

    def watch(episodes: Episodes) -> None:
        views[:] = views or [Episode._of(episodes)]

    def choose_one(offers: Offers, scores: Scores) -> Ints:
        seen.append((State(offers, 0), scores[0, : 1 + offers.counts[0]]))
        return np.array([choose(views[0], seen[-1][1]) or 0])

    played = roll_out([reading], 1, choose_one, reward=reward, singletons=singletons, watch=watch)
    taken = zip(seen, played.actions[:, 0].tolist(), played.rewards[:, 0].tolist(), strict=True)
    steps = tuple(Step(*shown, action, earned) for shown, action, earned in taken)
    return Playthrough(steps, Episode._of(played.episodes))


def resolve(
    policy: Policy, document: Document, mentions: Mentions = None, beam: int = 1
) -> Document:
    """The document with the clusters that the policy finds, singletons included.

    `mentions` is as for `play`. With a `beam` above 1, it searches for the likeliest episode.
    """
    return resolve_all(policy, [document], mentions, beam)[0]


def resolve_all(
    policy: Policy, documents: Iterable[Document], mentions: Mentions = None, beam: int = 1
) -> list[Document]:
    check_range("beam", beam, 1, 1024)
    found, alone = [], beam > 1 or not can_join(policy)
    with evaluating(policy):
        for golds, readings in _batches(policy, documents, mentions, alone):
            ends = (
                beam_search(readings[0], beam) if beam > 1 else roll_out(readings).episodes.offers
            )
            clusters = map(spans_of, ends.states())
            found += [gold.with_clusters(c) for gold, c in zip(golds, clusters, strict=True)]
    return found


def _batches(
    policy: Policy, documents: Iterable[Document], mentions: Mentions, alone: bool
) -> Iterator[tuple[list[Document], list[Reading]]]:
    golds, readings, links = [], [], 0
    for document in documents:
        golds.append(document)
        readings.append(reading := read(policy, document, mentions))
        links += len(reading.board.links.scores)
        if alone or len(golds) == _MOST_DOCUMENTS or links >= _MOST_LINKS:
            yield golds, readings
            golds, readings, links = [], [], 0
    if golds:
        yield golds, readings
