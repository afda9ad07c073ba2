"""A model is a policy with its detector. What more it can do shows in the protocols it meets."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    Protocol,
    TypeGuard,
    TypeVar,
    cast,
    runtime_checkable,
)

from clustercoref.agents.detectors.base import MentionDetector
from clustercoref.document import Document
from clustercoref.envs.core.boards import Detector
from clustercoref.errors import InputError
from clustercoref.features.identifying import with_language

if TYPE_CHECKING:
    from torch import Tensor, nn

    from clustercoref.agents.core.policy import BatchPolicy

AnyDocument = TypeVar("AnyDocument", bound=Document)
Mentions = Detector | Literal["gold"] | None  # None stands for the model's own


@runtime_checkable
class HasLoss(Protocol):
    """A policy or a detector with a supervised loss."""

    def loss(self, document: Document) -> "Tensor": ...


@runtime_checkable
class Tunable(Protocol):
    """A policy that sets a buffer, such as a threshold, on the gold dev documents."""

    def tune(self, dev: Sequence[Document], singletons: str) -> None: ...


def is_module(part: object) -> "TypeGuard[nn.Module]":
    # A policy that uses torch has imported it; the others should not pay for that.
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(part, torch.nn.Module)


def has_weights(part: object) -> "TypeGuard[nn.Module]":
    return is_module(part) and bool([*part.parameters()])


def check_weights_are_reachable(policy: "BatchPolicy") -> None:
    """Weights that a policy holds without being a module would be neither trained nor saved."""
    for name, held in {} if is_module(policy) else vars(policy).items():
        tensors = held.parameters() if is_module(held) else [held]
        if any(getattr(tensor, "requires_grad", False) and tensor.is_leaf for tensor in tensors):
            raise InputError(
                f"{type(policy).__name__}.{name} has weights that would be neither trained nor "
                "saved. Subclass torch.nn.Module too, or freeze them with requires_grad_(False)"
            )


def can_drop(policy: "BatchPolicy") -> bool:
    """A default on the class would hide a module's dropout layer of that name."""
    return getattr(policy, "drop", False) is True


def detector_of(policy: "BatchPolicy") -> MentionDetector | None:
    """What finds the policy's mentions, where they are not gold."""
    detector = getattr(policy, "detector", None)
    return detector if isinstance(detector, MentionDetector) else None


def detector_for(policy: "BatchPolicy", mentions: Mentions) -> Detector | None:
    """Here None stands for the gold mentions."""
    if not isinstance(mentions, str):
        return mentions or detector_of(policy)
    if mentions != "gold":
        raise InputError(f'mentions must be "gold" or a detector, not {mentions!r}')
    return None


def attach_detector(policy: "BatchPolicy", detector: MentionDetector) -> None:
    """From now on the detector is trained, saved and loaded with the policy."""
    detector.build(policy)
    if has_weights(detector) and not has_weights(policy):
        raise InputError(
            f"{type(detector).__name__} is trained with its policy, and {type(policy).__name__} "
            "has no weights. Train it with another, then use `evaluate --detector RUN`"
        )
    policy.detector = detector  # type: ignore[attr-defined]


def reads_syntax(policy: "BatchPolicy") -> bool:
    """A policy whose detector works on plain text learns from plain text too."""
    detector = detector_of(policy)
    return not detector or detector.reads_syntax


def in_language_of(policy: "BatchPolicy", document: AnyDocument) -> AnyDocument:
    """The document's own language, or else the run's, or else the one that its words show."""
    if policy._language and not document.language:
        return replace(document, language=policy._language)
    return with_language(document)


def shown_to(policy: "BatchPolicy", document: AnyDocument) -> AnyDocument:
    document = in_language_of(policy, document)
    return document if reads_syntax(policy) else cast(AnyDocument, document.without_syntax())


@contextmanager
def evaluating(policy: "BatchPolicy") -> Iterator[None]:
    """Turn off gradients and, for a torch module, dropout."""
    training = policy if is_module(policy) and policy.training else None
    if training is not None:
        training.eval()
    try:
        with no_gradients():
            yield
    finally:
        if training is not None:
            training.train()


def no_gradients() -> AbstractContextManager[Any]:
    torch = sys.modules.get("torch")
    return torch.no_grad() if torch else nullcontext()
