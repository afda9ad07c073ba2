"""What a learner is: from a policy and gold documents to losses."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn

from clustercoref.agents.core.policy import BatchPolicy, can_join
from clustercoref.agents.learners.lesson import Lesson


class Update(NamedTuple):
    """One step of the optimiser, and any figures to log under `train/`."""

    loss: Tensor
    logs: dict[str, float] | None = None


class Learner(nn.Module, ABC):
    """Subclass it with `updates`. Its own parameters, such as a value head, are trained too.

    A checkpoint holds its weights, its attributes of plain data and its `get_extra_state()`.
    """

    documents_per_update: int = 1  # unless the config says otherwise

    def build(self, policy: BatchPolicy) -> None:
        """Make what depends on the policy, such as a target network. It runs before training."""

    @abstractmethod
    def updates(self, policy: BatchPolicy, lesson: Lesson) -> Iterator[Update]:
        """Yield losses. The optimiser takes a step on each before the next is asked for."""

    def batch_updates(self, policy: BatchPolicy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        """For several documents: the mean of their first updates, then of their second ones."""
        for updates in zip_longest(*(self.updates(policy, lesson) for lesson in lessons)):
            yield mean_update([update for update in updates if update is not None])


class JointLearner(Learner):
    """It plays all documents of an update as one batch, where the policy can join them."""

    @abstractmethod
    def _updates(self, policy: BatchPolicy, lessons: Sequence[Lesson]) -> Iterator[Update]: ...

    def updates(self, policy: BatchPolicy, lesson: Lesson) -> Iterator[Update]:
        return self._updates(policy, [lesson])

    def batch_updates(self, policy: BatchPolicy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        # A subclass with its own `updates` has its say on every document.
        if type(self).updates is JointLearner.updates and self._takes_several(policy):
            return self._updates(policy, lessons)
        return super().batch_updates(policy, lessons)

    def _takes_several(self, policy: BatchPolicy) -> bool:
        return can_join(policy)


def mean_update(updates: Sequence[Update]) -> Update:
    loss = torch.stack([update.loss for update in updates]).mean()
    return Update(loss, mean_logs(update.logs or {} for update in updates))


def mean_logs(logs: Iterable[Mapping[str, float]]) -> dict[str, float]:
    values = defaultdict(list)
    for figures in logs:
        for name, value in figures.items():
            values[name].append(value)
    return {name: fmean(of) for name, of in values.items()}
