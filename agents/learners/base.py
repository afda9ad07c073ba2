"""What a learner is: from a policy and a gold document to losses."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from clustercoref.agents.playing.policy import Policy, detector_of
from clustercoref.agents.playing.runner import Choose, Playthrough, Scores, play
from clustercoref.document import Document
from clustercoref.envs import Episode
from clustercoref.metrics import Metric


@dataclass(frozen=True)
class Lesson:
    """One training document, with the run's reward and this epoch's random numbers."""

    document: Document
    epoch: int  # from 0, not counting pretraining
    random: np.random.Generator
    reward: str | Metric = "b3"
    singletons: str = "keep"

    def play(self, policy: Policy, choose: Choose) -> Playthrough:
        """On the mentions of the policy's detector, or without one, the gold mentions."""
        scoring: dict[str, Any] = {"reward": self.reward, "singletons": self.singletons}
        return play(policy, self.document, mentions=detector_of(policy), choose=choose, **scoring)

    def sample(self, episode: Episode, scores: Scores) -> int:
        """Draw an action from the softmax of the scores."""
        return int((scores + self.random.gumbel(size=len(scores))).argmax())


class Update(NamedTuple):
    """One step of the optimiser, and any figures to log under `train/`."""

    loss: Tensor
    logs: dict[str, float] | None = None


class Learner(nn.Module, ABC):
    """Subclass it with `updates`. Its own parameters, such as a value head, are trained too."""

    @abstractmethod
    def updates(self, policy: Any, lesson: Lesson) -> Iterator[Update]:
        """Yield losses. The optimiser takes a step on each before the next is asked for."""
