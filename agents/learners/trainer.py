"""The optimiser's side of training, shared by all learners."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import torch
from torch import Tensor, nn

from clustercoref.agents.core.model import HasLoss, detector_of
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.learners.base import Learner
from clustercoref.agents.learners.lesson import Lesson
from clustercoref.agents.learners.optimising import Optimising
from clustercoref.agents.learners.state import LearnerState, Tensors
from clustercoref.errors import LOWER_RATE, InputError

Logs = dict[str, float]


class Trainer:
    """An optimiser with clipped gradients, and a moving average of the policy's weights."""

    def __init__(
        self, policy: BatchPolicy, learner: Learner, how: Optimising | None = None
    ) -> None:
        self._policy, self._weights = policy, cast(nn.Module, policy)
        self._how = how or Optimising()
        self._trained = nn.ModuleDict({"policy": self._weights, "learner": learner})
        self._learner, self._learner_state = learner, LearnerState(learner)
        self.steps = 0  # of the optimiser
        self.steps_played = 0  # of games, since this trainer was made
        self._begin()

    def _begin(self) -> None:
        self._optimiser = self._how.optimiser_for(self._trained)
        self._optimised = set(self._trained.parameters())
        self._average = {name: p.detach().clone() for name, p in self._weights.named_parameters()}

    def learn(
        self, learner: Learner, lessons: Sequence[Lesson], learning_rate: float
    ) -> list[Logs]:
        """Take the learner's steps on one batch, and return each one's logs."""
        self._trained.train()
        self._how.set_rate(self._optimiser, learning_rate)
        started = time.monotonic()
        logs: list[Logs] = []
        for loss, figures in learner.batch_updates(self._policy, lessons):
            logs.append({"loss": loss.item(), **(figures or {}), **self._step(loss, lessons)})
        # A new detector finds no mentions, which leaves the learner nothing to learn from.
        if not logs and isinstance(detector_of(self._policy), HasLoss):
            logs.append(self._step(None, lessons))
        steps = sum(sum(lesson.steps) for lesson in lessons)
        self.steps_played += steps
        speed = {"steps_per_second": steps / (time.monotonic() - started)} if steps else {}
        return [log | {"learning_rate": learning_rate} | speed for log in logs]

    def _step(self, loss: Tensor | None, lessons: Sequence[Lesson]) -> Logs:
        logs: Logs = {}
        terms = [] if loss is None else [loss]
        if isinstance(detector := detector_of(self._policy), HasLoss):
            terms.append(torch.stack([detector.loss(one.document) for one in lessons]).mean())
            logs["detector_loss"] = terms[-1].item()
        if not (total := sum(terms[1:], terms[0])).requires_grad:
            raise InputError(
                f"no gradient reaches {type(self._policy).__name__}: its scores must be computed "
                "from its parameters with torch operations"
            )
        self._optimiser.zero_grad()
        total.backward()
        for lesson in lessons:
            lesson.forget()
        for name, parameter in self._learner.named_parameters():
            if parameter.grad is not None and parameter not in self._optimised:
                raise InputError(
                    f"{type(self._learner).__name__}.{name} was made after the optimiser, and "
                    "would never be trained. Make it in `build(policy)`, or freeze it"
                )
        norm = nn.utils.clip_grad_norm_(self._trained.parameters(), self._how.clip or torch.inf)
        if not (total.isfinite() and norm.isfinite()):
            names = ", ".join(repr(lesson.document.id) for lesson in lessons)
            raise InputError(f"the loss or its gradient is not finite on {names}; {LOWER_RATE}")
        self._optimiser.step()
        self.steps += 1
        # The average forgets quickly at first, or it would cling to the random start.
        decay = min(self._how.average, self.steps / (self.steps + 9))
        for name, parameter in self._weights.named_parameters():
            self._average[name].lerp_(parameter.detach(), 1 - decay)
        return logs | {"gradient_norm": norm.item()}

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Give the policy its averaged weights for a while."""
        current = {name: p.detach().clone() for name, p in self._weights.named_parameters()}
        self._weights.load_state_dict(self._average, strict=False)
        try:
            yield
        finally:
            self._weights.load_state_dict(current, strict=False)

    def state(self) -> Tensors:
        """All that is needed to go on exactly from here."""
        state = {"steps": torch.tensor(self.steps)}
        weights = self._trained.state_dict().items()
        state |= {f"weights/{name}": t for name, t in weights if isinstance(t, Tensor)}
        state |= {f"learner/{name}": t for name, t in self._learner_state.save().items()}
        state |= {f"average/{name}": t for name, t in self._average.items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            for name, value in moments.items():
                if value is not None:
                    state[f"optimiser/{index}/{name}"] = torch.as_tensor(value)
        return state

    def restore(self, state: Tensors) -> None:
        self.steps = int(state["steps"])
        self._weights.load_state_dict(_under("weights/policy.", state))
        self._begin()  # a migration may have given the policy other parameters
        weights = _under("weights/learner.", state)
        self._learner_state.restore(_under("learner/", state), weights, self._weights)
        for name, tensor in _under("average/", state).items():
            self._average[name].copy_(tensor)
        moments: defaultdict[int, Tensors] = defaultdict(dict)
        for path, tensor in _under("optimiser/", state).items():
            index, name = path.split("/")
            moments[int(index)][name] = tensor
        self._optimiser.load_state_dict({**self._optimiser.state_dict(), "state": dict(moments)})


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
