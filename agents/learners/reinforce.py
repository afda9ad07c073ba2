"""REINFORCE (Williams 1992), which Clark and Manning applied to coreference (EMNLP 2016)."""

from collections.abc import Iterator

import numpy as np

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.learners.base import Learner, Update
from clustercoref.agents.learners.lesson import Lesson
from clustercoref.agents.learners.rescoring import rescore
from clustercoref.agents.learners.terms import (
    behaviour,
    discounted,
    entropy,
    episode_logs,
    like,
    log_probabilities,
    supervised_loss,
)
from clustercoref.errors import check_range


class Reinforce(Learner):
    """Samples an episode, and makes the actions that beat a baseline likelier.

    A state's baseline is the reward that the policy expects there and, for each later step, the
    mean of what it has expected so far. That reads the rewards of all actions, taken or not.
    Rewards are multiplied by the document's mentions.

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
        check_range("entropy_weight", entropy_weight, 0)
        check_range("supervised_weight", supervised_weight, 0)
        self.gamma, self.entropy_weight = gamma, entropy_weight
        self.supervised_weight = supervised_weight

    def updates(self, policy: BatchPolicy, lesson: Lesson) -> Iterator[Update]:
        offered: list[Scores] = []
        played = lesson.roll_out(policy, watch=lambda game: offered.append(game.action_rewards()))
        if not played.moves:
            return
        expected = (behaviour(played) * offered).sum(axis=2)[:, 0]
        gains = advantages(played.rewards[:, 0], expected, self.gamma) * played.mentions[0]

        scores = rescore(played)  # [steps, actions]
        loss = -(like(scores, gains) * log_probabilities(scores, played)).mean()
        loss = loss - self.entropy_weight * entropy(scores)
        loss = loss + supervised_loss(policy, [lesson], self.supervised_weight)
        yield Update(loss, episode_logs(played, scores))


def advantages(rewards: Scores, expected: Scores, gamma: float) -> Scores:
    """No step's baseline reads the reward of its own action, or any after it."""
    so_far = expected.cumsum() / np.arange(1, len(expected) + 1)
    later_steps = discounted(np.ones(len(rewards)), gamma) - 1
    gains: Scores = discounted(rewards, gamma) - expected - later_steps * so_far
    return gains
