"""What a learner is: from a policy and gold documents to losses."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.released import Policy
from clustercoref.agents.core.rollouts import (
    ChooseActions,
    Rollouts,
    Watch,
    can_join,
    read,
    roll_out,
    sampler,
)
from clustercoref.agents.core.runner import Choose, Playthrough, play
from clustercoref.agents.core.scores import Scores
from clustercoref.document import Document
from clustercoref.envs import Episode
from clustercoref.metrics import Metric


@dataclass(frozen=True)
class Lesson:
    """One training document, with the run's reward and this epoch's random numbers.

    It is played on the mentions of the policy's detector or, without one, the gold mentions.
    """

    document: Document
    epoch: int  # from 0, not counting pretraining
    random: np.random.Generator
    reward: str | Metric = "b3"
    singletons: str = "keep"

    def roll_out(
        self,
        policy: Policy,
        games: int = 1,
        choose: ChooseActions | None = None,
        watch: Watch | None = None,
    ) -> Rollouts:
        """Encode the document once, and play so many games of it.

        `choose(offers, scores)` gives their actions; by default they are sampled. Before each
        step `watch` gets the `Episodes`, whose `action_rewards()` read the gold.
        """
        return roll_out_all(policy, [self], games, choose, watch)

    def play(self, policy: Policy, choose: Choose) -> Playthrough:
        """One game, a state at a time."""
        document, reward, singletons = self.document, self.reward, self.singletons
        return play(policy, document, choose=choose, reward=reward, singletons=singletons)

    def sample(self, episode: Episode, scores: Scores) -> int:
        """For `play`: draw an action from the softmax of the scores."""
        return int((scores + self.random.gumbel(size=len(scores))).argmax())


def roll_out_all(
    policy: Policy,
    lessons: Sequence[Lesson],
    games: int = 1,
    choose: ChooseActions | None = None,
    watch: Watch | None = None,
) -> Rollouts:
    readings, first = [read(policy, lesson.document) for lesson in lessons], lessons[0]
    choose, reward, singletons = choose or sampler(first.random), first.reward, first.singletons
    return roll_out(readings, games, choose, reward=reward, singletons=singletons, watch=watch)


class Update(NamedTuple):
    """One step of the optimiser, and any figures to log under `train/`."""

    loss: Tensor
    logs: dict[str, float] | None = None


class Learner(nn.Module, ABC):
    """Subclass it with `updates`. Its own parameters, such as a value head, are trained too."""

    documents_per_update: int = 1  # unless the config says otherwise

    @abstractmethod
    def updates(self, policy: Policy, lesson: Lesson) -> Iterator[Update]:
        """Yield losses. The optimiser takes a step on each before the next is asked for."""

    def batch_updates(self, policy: Policy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        """For several documents: the mean of their first updates, then of their second ones."""
        for updates in zip_longest(*(self.updates(policy, lesson) for lesson in lessons)):
            yield mean_update([update for update in updates if update is not None])


class JointLearner(Learner):
    """It plays all documents of an update as one batch, where the policy can join them."""

    @abstractmethod
    def _updates(self, policy: Policy, lessons: Sequence[Lesson]) -> Iterator[Update]: ...

    def updates(self, policy: Policy, lesson: Lesson) -> Iterator[Update]:
        return self._updates(policy, [lesson])

    def batch_updates(self, policy: Policy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        # A subclass with its own `updates` has its say on every document.
        if type(self).updates is JointLearner.updates and self._takes_several(policy):
            return self._updates(policy, lessons)
        return super().batch_updates(policy, lessons)

    def _takes_several(self, policy: Policy) -> bool:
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
