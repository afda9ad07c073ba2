"""The interface of every system that plays the game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from clustercoref.agents.detectors.base import MentionDetector
from clustercoref.document import Document, Span
from clustercoref.envs import State
from clustercoref.errors import InputError

ActionScores = Any  # a list, an array or a tensor of numbers


class Policy(ABC):
    """Scores the actions of a state. A trainable one also subclasses `torch.nn.Module`."""

    agenda: str = "left-to-right"
    max_candidates: int = 32
    links_per_mention: int = 8  # the budget of "best-first"

    def prepare(
        self, document: Document, mentions: tuple[Span, ...]
    ) -> Iterable[tuple[int, int, float]] | None:
        """Called before each episode, with a document that has no clusters.

        It may return (anaphor, antecedent, score) links, which order and prune the candidates.
        In training it runs with gradients on, so tensors that it keeps can serve the loss.
        """
        return None

    @abstractmethod
    def action_scores(self, state: State) -> ActionScores:
        """One score for pass, then one per candidate. The highest is taken."""

    def episode_scores(self, states: Sequence[State]) -> Sequence[ActionScores]:
        """`action_scores` of many states of the prepared document. Override it with one batch."""
        return [self.action_scores(state) for state in states]

    def merge_shares(self, state: State) -> Sequence[tuple[Any, float]] | None:
        """For the viewer's heat map: what each candidate's score is made of, if that is known.

        Per candidate (a, b): a [len(a), len(b)] array or tensor of what each pair of mentions
        adds, and what features of the whole clusters add.
        """
        return None


def detector_of(policy: Any) -> MentionDetector | None:
    """What finds the policy's mentions, where they are not gold."""
    detector = getattr(policy, "detector", None)
    return detector if isinstance(detector, MentionDetector) else None


def attach_detector(policy: Any, detector: MentionDetector) -> None:
    """From now on the detector is trained, saved and loaded with the policy."""
    detector.build(policy)
    if has_weights(detector) and not has_weights(policy):
        raise InputError(
            f"{type(detector).__name__} is trained with its policy, and {type(policy).__name__} "
            "has no weights. Train it with another, then use `evaluate --detector RUN`"
        )
    policy.detector = detector


def reads_syntax(policy: Any) -> bool:
    """A policy whose detector works on plain text learns from plain text too."""
    detector = detector_of(policy)
    return not detector or detector.reads_syntax


def shown_to(policy: Any, document: Document) -> Document:
    return document if reads_syntax(policy) else document.without_syntax()


def has_weights(policy: Any) -> bool:
    return hasattr(policy, "state_dict") and bool([*policy.parameters()])


def check_weights_are_reachable(policy: Policy) -> None:
    """Weights that a policy holds without being a module would be neither trained nor saved."""
    if hasattr(policy, "state_dict"):
        return
    for name, held in vars(policy).items():
        tensors = held.parameters() if hasattr(held, "named_parameters") else [held]
        if any(getattr(tensor, "requires_grad", False) and tensor.is_leaf for tensor in tensors):
            raise InputError(
                f"{type(policy).__name__}.{name} has weights that would be neither trained nor "
                "saved. Subclass torch.nn.Module too, or freeze them with requires_grad_(False)"
            )
