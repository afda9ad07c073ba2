"""The one loop in which a policy plays a document, for training, evaluation and inspection."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.agents.playing.policy import Policy, shown_to
from clustercoref.agents.systems.baselines import Oracle
from clustercoref.document import Document
from clustercoref.envs import Episode, State
from clustercoref.envs.episode import Detector, find_mentions
from clustercoref.errors import InputError
from clustercoref.metrics import Metric

Scores = NDArray[np.float64]
Choose = Callable[[Episode, Scores], int]


class Step(NamedTuple):
    state: State
    scores: Scores
    action: int
    reward: float


@dataclass(frozen=True)
class Playthrough:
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
    mentions: Detector | None = None,
    reward: str | Metric = "b3",
    singletons: str = "keep",
    choose: Choose = greedy,
) -> Playthrough:
    """Play one episode. `choose` picks each action from the policy's scores.

    The steps run without gradients. `prepare` runs in the caller's mode, and so does dropout:
    wrap the call in `evaluating(policy)` unless you are training.
    """
    spans = find_mentions(document, mentions)
    document = shown_to(policy, document)
    if isinstance(policy, Oracle):
        policy.see(document.clusters)
    episode = Episode(
        document,
        spans,
        policy.prepare(document.without_clusters(), spans),
        reward=reward,
        singletons=singletons,
        agenda=policy.agenda,
        max_candidates=policy.max_candidates,
        links_per_mention=policy.links_per_mention,
    )
    steps = []
    with _no_gradients():
        while not episode.done:
            state = episode.state
            scores = checked_scores(policy, state, policy.action_scores(state))
            action = choose(episode, scores)
            steps.append(Step(state, scores, action, episode.step(action)))
    return Playthrough(tuple(steps), episode)


def resolve(policy: Policy, document: Document, mentions: Detector | None = None) -> Document:
    """The document with the clusters that the policy finds, singletons included."""
    with evaluating(policy):
        return document.with_clusters(play(policy, document, mentions=mentions).episode.clusters)


def checked_scores(
    policy: Policy, state: State, given: Any, method: str = "action_scores"
) -> Scores:
    def fault(cause: str) -> InputError:
        name = type(policy).__name__
        return InputError(f"{name}.{method} {cause} (document {state.document.id!r})")

    try:
        scores = np.array(given.tolist() if hasattr(given, "tolist") else given, dtype=np.float64)
    except (TypeError, ValueError):
        raise fault(f"gave a {type(given).__name__} that is not a row of numbers") from None
    if scores.shape != (1 + len(state.candidates),):
        found = f"{len(scores)} scores" if scores.ndim == 1 else f"the shape {scores.shape}"
        raise fault(
            f"gave {found}, not {1 + len(state.candidates)} scores: one for pass, then one per "
            "candidate"
        )
    if np.isnan(scores).any():
        raise fault("gave a NaN")
    if not np.isfinite(scores.max()):
        raise fault("gave an infinite best score; only an action to rule out may score -inf")
    return scores


@contextmanager
def evaluating(policy: Any) -> Iterator[None]:
    """Turn off gradients and, for a torch module, dropout."""
    was_training = getattr(policy, "training", False) is True
    if was_training:
        policy.eval()
    try:
        with _no_gradients():
            yield
    finally:
        if was_training:
            policy.train()


def _no_gradients() -> AbstractContextManager[Any]:
    # A policy that uses torch has imported it; the others should not pay for that.
    torch = sys.modules.get("torch")
    return torch.no_grad() if torch else nullcontext()
