"""REINFORCE (Williams 1992), which Clark and Manning applied to coreference (EMNLP 2016)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import softmax

from clustercoref.agents.learners.base import Learner, Lesson, Update
from clustercoref.agents.learners.terms import (
    discounted,
    entropy,
    episode_logs,
    log_probabilities,
    score_matrix,
    supervised_loss,
)
from clustercoref.agents.playing.runner import Scores
from clustercoref.envs import Episode
from clustercoref.errors import check_range


class Reinforce(Learner):
    """Samples an episode, and makes the actions that beat a baseline likelier.

    A state's baseline is the reward that the policy expects there, plus the episode's mean of
    what remains. Rewards are multiplied by the document's mentions.

    Args:
        gamma: The discount of later rewards.
        entropy_weight: The weight of the bonus for an undecided policy.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
    """

    def __init__(
        self, gamma: float = 0.5, entropy_weight: float = 0.01, supervised_weight: float = 1.0
    ) -> None:
        super().__init__()
        check_range("gamma", gamma, 0, 1)
        self.gamma, self.entropy_weight = gamma, entropy_weight
        self.supervised_weight = supervised_weight

    def updates(self, policy: Any, lesson: Lesson) -> Iterator[Update]:
        expected = []

        def sample(episode: Episode, scores: Scores) -> int:
            expected.append(softmax(scores) @ episode.action_rewards())
            return lesson.sample(episode, scores)

        played = lesson.play(policy, sample)
        if not played.steps:
            return
        returns = discounted([step.reward for step in played.steps], self.gamma)
        advantages = (returns - np.array(expected)) * len(played.states[0].mentions)

        scores = score_matrix(policy, played.states)  # [states, actions]
        weights = scores.new_tensor(advantages - advantages.mean())
        loss = -(weights * log_probabilities(scores, played)).mean()
        loss = loss - self.entropy_weight * entropy(scores)
        loss = loss + supervised_loss(policy, lesson.document, self.supervised_weight)
        yield Update(loss, episode_logs(played, scores))
