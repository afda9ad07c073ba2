"""The optimiser's side of training, shared by all learners."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from clustercoref.agents.learners.base import Learner, Lesson
from clustercoref.agents.playing.policy import detector_of
from clustercoref.errors import LOWER_RATE, InputError

Tensors = dict[str, Tensor]


class Trainer:
    """AdamW with clipped gradients, and a moving average of the policy's weights."""

    def __init__(
        self, policy: nn.Module, learner: Learner, weight_decay: float = 0.0, average: float = 0.0
    ) -> None:
        self._policy, self._decay = policy, average
        self._trained = nn.ModuleDict({"policy": policy, "learner": learner})
        self._optimiser = torch.optim.AdamW(
            self._trained.parameters(), weight_decay=weight_decay, fused=True
        )
        self._average = {name: p.detach().clone() for name, p in policy.named_parameters()}
        self._steps = 0

    def train(
        self, learner: Learner, lessons: Iterable[Lesson], learning_rate: float
    ) -> dict[str, float]:
        """Learn from each lesson in turn. Returns the means of the loss and the learner's logs."""
        self._trained.train()
        self._optimiser.param_groups[0]["lr"] = learning_rate
        logs = defaultdict(list)
        detector = detector_of(self._policy)

        def detector_loss(lesson: Lesson) -> Any:
            if not (detector and hasattr(detector, "loss")):
                return 0
            loss = detector.loss(lesson.document)
            logs["detector_loss"].append(loss.item())
            return loss

        for lesson in lessons:
            steps = self._steps
            for update in learner.updates(self._policy, lesson):
                self._step(update.loss + detector_loss(lesson), lesson)
                for name, value in {"loss": update.loss.item(), **(update.logs or {})}.items():
                    logs[name].append(value)
            # A new detector finds no mentions, which leaves the learner nothing to learn from.
            if self._steps == steps and (alone := detector_loss(lesson)):
                self._step(alone, lesson)
        return {name: fmean(values) for name, values in logs.items()}

    def _step(self, loss: Tensor, lesson: Lesson) -> None:
        if not loss.requires_grad:
            raise InputError(
                f"no gradient reaches {type(self._policy).__name__}: its scores must be computed "
                "from its parameters with torch operations"
            )
        self._optimiser.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self._trained.parameters(), 1.0)
        if not (loss.isfinite() and norm.isfinite()):
            raise InputError(
                f"the loss or its gradient is not finite on {lesson.document.id!r}; {LOWER_RATE}"
            )
        self._optimiser.step()
        self._steps += 1
        # The average forgets quickly at first, or it would cling to the random start.
        decay = min(self._decay, self._steps / (self._steps + 9))
        for name, parameter in self._policy.named_parameters():
            self._average[name].lerp_(parameter.detach(), 1 - decay)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Give the policy its averaged weights for a while."""
        current = {name: p.detach().clone() for name, p in self._policy.named_parameters()}
        self._policy.load_state_dict(self._average, strict=False)
        try:
            yield
        finally:
            self._policy.load_state_dict(current, strict=False)

    def state(self) -> Tensors:
        """All that is needed to go on exactly from here."""
        state = {"steps": torch.tensor(self._steps)}
        state |= {f"weights/{name}": t for name, t in self._trained.state_dict().items()}
        state |= {f"average/{name}": t for name, t in self._average.items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"optimiser/{index}/{name}": t for name, t in moments.items()}
        return state

    def restore(self, state: Tensors) -> None:
        self._steps = int(state["steps"])
        self._trained.load_state_dict(_under("weights/", state))
        for name, tensor in _under("average/", state).items():
            self._average[name].copy_(tensor)
        moments: defaultdict[int, Tensors] = defaultdict(dict)
        for path, tensor in _under("optimiser/", state).items():
            index, name = path.split("/")
            moments[int(index)][name] = tensor
        self._optimiser.load_state_dict({**self._optimiser.state_dict(), "state": dict(moments)})


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
