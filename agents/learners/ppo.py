"""Proximal policy optimisation (Schulman et al. 2017), with generalised advantage estimation
(Schulman et al. 2016)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import entr, log_softmax, softmax
from torch import nn

from clustercoref.agents.learners.base import Learner, Lesson, Update
from clustercoref.agents.learners.terms import (
    discounted,
    entropy,
    episode_logs,
    log_probabilities,
    score_matrix,
    supervised_loss,
)
from clustercoref.agents.playing.policy import detector_of
from clustercoref.agents.playing.runner import Step
from clustercoref.envs.episode import find_mentions
from clustercoref.errors import check_range
from clustercoref.traits.clusters import CLUSTER_FEATURES


class PPO(Learner):
    """Samples an episode, then takes several clipped steps on it.

    The value head belongs to the learner and reads the state, so it serves any policy. Rewards
    are multiplied by the document's mentions.

    Args:
        gamma: The discount of later rewards.
        gae_lambda: 0 trusts the value head after one step; 1 uses the whole return.
        clip: How far an action's probability ratio may leave 1 before its gradient stops.
        passes: Optimiser steps per episode.
        value_weight: The weight of the value head's squared error.
        entropy_weight: The weight of the bonus for an undecided policy.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
    """

    def __init__(
        self,
        gamma: float = 0.5,
        gae_lambda: float = 0.9,
        clip: float = 0.2,
        passes: int = 2,
        value_weight: float = 0.5,
        entropy_weight: float = 0.01,
        supervised_weight: float = 1.0,
    ) -> None:
        super().__init__()
        check_range("gamma", gamma, 0, 1)
        check_range("gae_lambda", gae_lambda, 0, 1)
        check_range("passes", passes, 1)
        self.gamma, self.gae_lambda, self.clip, self.passes = gamma, gae_lambda, clip, passes
        self.value_weight, self.entropy_weight = value_weight, entropy_weight
        self.supervised_weight = supervised_weight
        self.value = nn.Sequential(nn.Linear(CLUSTER_FEATURES + 3, 32), nn.Tanh(), nn.Linear(32, 1))

    def updates(self, policy: Any, lesson: Lesson) -> Iterator[Update]:
        # Every pass gets the episode's dropout, or the ratios would mostly measure that noise.
        dropout_seed = lesson.random.integers(2**32)
        torch.manual_seed(dropout_seed)
        played = lesson.play(policy, lesson.sample)
        steps, text = played.steps, played.episode.state
        if not steps:
            return

        tensor = next(self.value.parameters()).new_tensor
        seen = tensor(np.stack([_summary(s, t / len(text.mentions)) for t, s in enumerate(steps)]))
        old_values = np.array([*self.value(seen)[:, 0].tolist(), 0])
        rewards = np.array([step.reward for step in steps]) * len(text.mentions)
        errors = rewards + self.gamma * old_values[1:] - old_values[:-1]
        gains = discounted(errors, self.gamma * self.gae_lambda)
        returns = tensor(gains + old_values[:-1])
        advantages = tensor((gains - gains.mean()) / (gains.std() + 1e-8))
        old = tensor([log_softmax(step.scores)[step.action] for step in steps])

        for done in range(self.passes):
            if done:  # the weights have moved since `play` prepared the document
                torch.manual_seed(dropout_seed)
                find_mentions(lesson.document, detector_of(policy))  # it draws random numbers too
                policy.prepare(text.document, text.mentions)
            scores = score_matrix(policy, played.states)  # [states, actions]
            ratios = (log_probabilities(scores, played) - old).exp()
            clipped = ratios.clamp(1 - self.clip, 1 + self.clip)
            loss = -torch.minimum(ratios * advantages, clipped * advantages).mean()
            value_loss = (self.value(seen)[:, 0] - returns).square().mean()
            loss = loss + self.value_weight * value_loss - self.entropy_weight * entropy(scores)
            loss = loss + supervised_loss(policy, lesson.document, self.supervised_weight)
            yield Update(loss, episode_logs(played, scores) | {"value_loss": value_loss.item()})


def _summary(step: Step, progress: float) -> NDArray[np.float64]:
    """What the value head sees: the merge that the policy leans to, and how sure it is."""
    probabilities = softmax(step.scores)
    merge = probabilities[1:] @ step.state.cluster_features
    return np.append(merge, [probabilities[0], entr(probabilities).sum(), progress])
