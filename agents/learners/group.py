"""A policy gradient whose baseline is the other games of the same document (Kool, van Hoof and
Welling 2019; Kwon et al. 2020)."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.learners.base import JointLearner, Update
from clustercoref.agents.learners.lesson import Lesson, roll_out_all
from clustercoref.agents.learners.rescoring import rescore
from clustercoref.agents.learners.terms import (
    discounted,
    entropy,
    episode_logs,
    like,
    log_probabilities,
    supervised_loss,
)
from clustercoref.errors import check_range, unknown

_SCALES = ("step", "document", "mentions")
_FLOOR = 0.1  # of the document's spread: smaller differences are not blown up to full size


class GroupPolicyGradient(JointLearner):
    """Samples many games from one encoding, and favours each action that earned more than the
    other games did at the same step. It reads only the rewards of the actions taken.

    Args:
        games: How many games of each document are played.
        gamma: The discount of later rewards. 0 credits an action with its own reward, and 1 with
            the whole return from there on.
        scale: Advantages are divided by their spread at each "step" or over the "document", or
            multiplied by the document's "mentions".
        entropy_weight: The weight of the bonus for an undecided policy.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
    """

    def __init__(
        self,
        games: int = 8,
        gamma: float = 0.0,
        scale: Literal["step", "document", "mentions"] = "step",
        entropy_weight: float = 0.4,
        supervised_weight: float = 0.0,
    ) -> None:
        super().__init__()
        check_range("games", games, 2, 4096)
        check_range("gamma", gamma, 0, 1)
        check_range("entropy_weight", entropy_weight, 0)
        check_range("supervised_weight", supervised_weight, 0)
        if scale not in _SCALES:
            raise unknown("scale", scale, _SCALES)
        self.games, self.gamma, self.scale = games, gamma, scale
        self.entropy_weight, self.supervised_weight = entropy_weight, supervised_weight

    def _updates(self, policy: BatchPolicy, lessons: Sequence[Lesson]) -> Iterator[Update]:
        played = roll_out_all(policy, lessons, self.games)
        if not played.moves:
            return
        returns = discounted(played.rewards * played.mentions, self.gamma)
        groups = (np.hsplit(table, len(lessons)) for table in (returns, played.live))
        advantages = np.hstack(list(map(self._advantages, *groups)))

        scores = rescore(played)  # [rows, actions]
        loss = -(like(scores, advantages[played.live]) * log_probabilities(scores, played)).mean()
        loss = loss - self.entropy_weight * entropy(scores)
        loss = loss + supervised_loss(policy, lessons, self.supervised_weight)
        yield Update(loss, episode_logs(played, scores))

    def _advantages(self, returns: Scores, live: NDArray[np.bool_]) -> Scores:
        gains = group_advantages(returns, live)
        if self.scale == "mentions" or not gains.any():
            return gains
        scaled: Scores = by_step(gains, live) if self.scale == "step" else gains / gains[live].std()
        return scaled


def group_advantages(returns: Scores, live: NDArray[np.bool_]) -> Scores:
    """[steps, games]: each return less the mean of the other games that are still going."""
    others = live.sum(axis=1, keepdims=True) - 1
    baselines = ((returns * live).sum(axis=1, keepdims=True) - returns) / others.clip(min=1)
    return np.where(live & (others > 0), returns - baselines, 0)


def by_step(gains: Scores, live: NDArray[np.bool_]) -> Scores:
    """Divided by their spread at each step, so that a few huge rewards do not drown the rest."""
    variances = np.square(gains).sum(axis=1) / live.sum(axis=1).clip(min=1)
    scaled: Scores = gains / (np.sqrt(variances)[:, None] + _FLOOR * (gains[live].std() or 1))
    return scaled
