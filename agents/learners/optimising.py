"""How losses become steps: the optimiser, its rates and their schedule."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from inspect import signature
from itertools import islice
from typing import Any

import torch
from torch import nn
from torch.optim import AdamW, Optimizer

from clustercoref.agents.encoders.tuning import TunedWeights
from clustercoref.errors import InputError, unknown


@dataclass(frozen=True)
class Optimising:
    """The keys of `Config`, which describes them, with their classes imported."""

    weight_decay: float = 0.0
    average: float = 0.0
    clip: float = 1.0
    optimiser: Callable[..., Optimizer] = AdamW
    optimiser_arguments: Mapping[str, Any] = field(default_factory=dict)
    rate_factors: Mapping[str, float] = field(default_factory=dict)
    schedule: Callable[..., Any] | None = None
    schedule_arguments: Mapping[str, Any] = field(default_factory=dict)

    def check(self, trained: nn.Module) -> None:
        """Refuse now what would otherwise stop a run after its pretraining."""
        step = signature(self.optimiser_for(trained).step).parameters.values()
        if any(p.name == "closure" and p.default is p.empty for p in step):
            raise InputError(f"{self.optimiser.__name__} needs a closure, and a learner gives none")
        list(islice(self.rates(1.0), 2))

    def optimiser_for(self, trained: nn.Module) -> Optimizer:
        """A parameter takes the factor of the longest prefix of its name that has one."""
        factors = {"": 1.0, **self.rate_factors}
        for name, part in trained.named_modules():
            if isinstance(part, TunedWeights):
                name = name.removeprefix("policy.")
                factors[name] = part.rate_factor * factors[_longest_prefix(name, factors)]
        named = {name.removeprefix("policy."): p for name, p in trained.named_parameters()}
        groups: dict[str, list[nn.Parameter]] = {prefix: [] for prefix in factors}
        for name, parameter in named.items():
            groups[_longest_prefix(name, factors)].append(parameter)
        for prefix in self.rate_factors:
            if not groups[prefix]:
                parts = (name.rsplit(".", cut)[0] for name in named for cut in range(3))
                raise unknown("part of the policy", prefix, dict.fromkeys(parts))
        if "lr" in self.optimiser_arguments:
            raise InputError("give the optimiser's rate as learning_rate")
        arguments: dict[str, Any] = {"fused": True} if self.optimiser is AdamW else {}
        if "weight_decay" in signature(self.optimiser).parameters:
            arguments["weight_decay"] = self.weight_decay
        given = [{"params": held, "factor": factors[p]} for p, held in groups.items() if held]
        return _made(self.optimiser, given, {**arguments, **self.optimiser_arguments})  # type: ignore[no-any-return]

    def set_rate(self, optimiser: Optimizer, rate: float) -> None:
        for group in optimiser.param_groups:
            group["lr"] = rate * group["factor"]

    def rates(self, first: float) -> Iterator[float]:
        """The rate of each batch in turn. It depends on their count alone, so a run can resume."""
        stand_in = torch.optim.SGD([torch.zeros(1)], lr=first)
        schedule = self.schedule and _made(self.schedule, stand_in, self.schedule_arguments)
        while True:
            yield stand_in.param_groups[0]["lr"]
            with warnings.catch_warnings(action="ignore"):  # the stand-in takes no step
                try:
                    schedule and schedule.step()
                except (TypeError, ValueError) as error:
                    raise InputError(f"the schedule cannot take a step: {error}") from None


def _longest_prefix(name: str, prefixes: Iterable[str]) -> str:
    return max((p for p in prefixes if f"{name}.".startswith(f"{p}.")), key=len, default="")


def _made(kind: Callable[..., Any], first: object, arguments: Mapping[str, Any]) -> Any:
    try:
        return kind(first, **arguments)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot make {kind.__name__}: {error}") from None
