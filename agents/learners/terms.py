"""The pieces that learners build their losses from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from clustercoref.agents.playing.policy import Policy
from clustercoref.agents.playing.runner import Playthrough, Scores
from clustercoref.agents.systems.ranking import Ranker
from clustercoref.document import Document
from clustercoref.envs import State
from clustercoref.errors import InputError

MASKED = -1e9  # finite, so that a masked action's probability times its log is 0 and not NaN
TIE = 1e-6  # costs closer than this are equal


def padded(rows: Sequence[Any], fill: float, like: Tensor) -> Tensor:
    """Rows of numbers as a matrix of the same shape and device as `like`."""
    matrix = np.full(like.shape, fill, dtype=np.float32)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return torch.as_tensor(matrix, device=like.device)


def score_matrix(policy: Policy, states: Sequence[State]) -> Tensor:
    """The policy's scores with gradients: [states, actions], MASKED where there is no action."""
    rows = list(policy.episode_scores(states))
    if not all(isinstance(row, Tensor) for row in rows):
        raise InputError(f"{type(policy).__name__} is trainable, so its scores must be a tensor")
    actions = [1 + len(state.candidates) for state in states]
    if [row.shape for row in rows] != [(count,) for count in actions]:
        raise InputError(
            f"{type(policy).__name__}.episode_scores must give a row per state, with one score for "
            "pass and one per candidate"
        )
    flat = torch.cat(rows).clamp(min=MASKED)
    counts = torch.tensor(actions, device=flat.device)
    offered = torch.arange(int(counts.max()), device=flat.device) < counts[:, None]
    return flat.new_full(offered.shape, MASKED).masked_scatter(offered, flat)


def entropy(scores: Tensor) -> Tensor:
    """The mean over states, in nats."""
    return -(scores.softmax(1) * scores.log_softmax(1)).sum(1).mean()


def episode_logs(played: Playthrough, scores: Tensor) -> dict[str, float]:
    return {"return": played.total_reward, "entropy": entropy(scores.detach()).item()}


def supervised_loss(policy: Any, document: Document, weight: float) -> Tensor | float:
    """The policy's own loss, if it has one. It keeps the links that prune the actions in shape."""
    if not (weight and hasattr(policy, "loss")):
        return 0.0
    inherited = getattr(type(policy), "loss", None) is Ranker.loss
    loss: Tensor = (policy.prepared_loss if inherited else policy.loss)(document)
    return weight * loss


def log_probabilities(scores: Tensor, played: Playthrough) -> Tensor:
    """Of the action that each step took: [states]."""
    actions = torch.tensor([step.action for step in played.steps], device=scores.device)
    return scores.log_softmax(1).gather(1, actions[:, None])[:, 0]


def discounted(rewards: ArrayLike, gamma: float) -> Scores:
    """Each step's reward, plus gamma times the next step's sum."""
    sums = np.array(rewards, dtype=np.float64)
    for t in reversed(range(len(sums) - 1)):
        sums[t] += gamma * sums[t + 1]
    return sums
