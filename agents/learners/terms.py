"""The pieces that learners build their losses from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from clustercoref.agents.core.model import HasLoss
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.learners.lesson import Lesson
from clustercoref.agents.networks.pair_vectors import tensor_like

TIE = 1e-6  # costs closer than this are equal


def like(scores: Tensor, values: ArrayLike) -> Tensor:
    return tensor_like(scores, np.asarray(values)).to(scores.dtype)


def log_probabilities(scores: Tensor, played: Rollouts) -> Tensor:
    """Of the action that each row took: [rows]."""
    actions = tensor_like(scores, played.actions[played.live])
    return scores.log_softmax(1).gather(1, actions[:, None])[:, 0]


def entropy(scores: Tensor) -> Tensor:
    """The mean over rows, in nats."""
    return -(scores.softmax(1) * scores.log_softmax(1)).sum(1).mean()


def episode_logs(played: Rollouts, scores: Tensor) -> dict[str, float]:
    return {
        "return": played.rewards.sum(0).mean(),
        "entropy": entropy(scores.detach()).item(),
        "pass_share": (played.actions[played.live] == 0).mean(),
    }


def supervised_loss(
    policy: BatchPolicy, lessons: Sequence[Lesson], weight: float
) -> Tensor | float:
    """The policy's own loss, if it has one. It keeps the links that prune the actions in shape."""
    if not (weight and isinstance(policy, HasLoss)):
        return 0.0
    return weight * torch.stack([policy.loss(lesson.document) for lesson in lessons]).mean()


def discounted(rewards: ArrayLike, gamma: float) -> Scores:
    """Each step's reward, plus gamma times the next step's sum. Steps are the first axis."""
    sums = np.array(rewards, dtype=np.float64)
    for t in reversed(range(len(sums) - 1 if gamma else 0)):
        sums[t] += gamma * sums[t + 1]
    return sums


def behaviour(played: Rollouts) -> NDArray[Any]:
    """The probabilities that the actions were drawn with: [steps, games, actions]."""
    scores = np.array([move.scores for move in played.moves])
    odds = np.exp(scores - scores.max(axis=2, keepdims=True))
    probabilities: NDArray[Any] = odds / odds.sum(axis=2, keepdims=True)
    return probabilities
