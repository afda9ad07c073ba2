"""Learning to search, as in Clark and Manning (ACL 2016) after Daumé, Langford and Marcu (2009)."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from torch import Tensor

from clustercoref.agents.learners.base import Learner, Lesson, Update
from clustercoref.agents.learners.terms import (
    MASKED,
    TIE,
    episode_logs,
    padded,
    score_matrix,
    supervised_loss,
)
from clustercoref.agents.playing.runner import Scores
from clustercoref.agents.systems.baselines import Oracle
from clustercoref.envs import Episode, State
from clustercoref.errors import check_range


class LearningToSearch(Learner):
    """Follows the policy, costs every action at each state, and moves towards the cheap ones.

    An action's cost is the reward that it gives up, times the document's mentions.

    Args:
        loss: "margin" is the softmax-margin loss (Gimpel and Smith 2010); "expected-cost" is the
            paper's.
        cost_scale: Multiplies the costs.
        oracle_decay: Each roll-in step follows the oracle with probability oracle_decay^epoch ...
        oracle_epochs: ... in this many first epochs.
        rollout_steps: How far the oracle plays on after each action. 0 costs the one step alone.
        state_share: The share of states that are costed and learned from.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
    """

    def __init__(
        self,
        loss: Literal["margin", "expected-cost"] = "margin",
        cost_scale: float = 1.0,
        oracle_decay: float = 0.8,
        oracle_epochs: int = 0,
        rollout_steps: int = 0,
        state_share: float = 1.0,
        supervised_weight: float = 1.0,
    ) -> None:
        super().__init__()
        check_range("state_share", state_share, 0.001, 1)
        check_range("rollout_steps", rollout_steps, 0)
        self.loss = {"margin": margin_loss, "expected-cost": expected_cost}[loss]
        self.cost_scale, self.supervised_weight = cost_scale, supervised_weight
        self.oracle_decay, self.oracle_epochs = oracle_decay, oracle_epochs
        self.rollout_steps, self.state_share = rollout_steps, state_share

    def updates(self, policy: Any, lesson: Lesson) -> Iterator[Update]:
        oracle = Oracle(lesson.document.clusters)
        oracle_share = self.oracle_decay**lesson.epoch if lesson.epoch < self.oracle_epochs else 0
        states: list[State] = []
        regrets: list[Scores] = []

        def roll_in(episode: Episode, scores: Scores) -> int:
            if lesson.random.random() < self.state_share:
                values = action_values(episode, oracle, self.rollout_steps)
                states.append(episode.state)
                regrets.append((values.max() - values) * len(episode.state.mentions))
            follow_oracle = lesson.random.random() < oracle_share
            return oracle.best_action(episode.state) if follow_oracle else int(scores.argmax())

        played = lesson.play(policy, roll_in)
        if states:
            scores = score_matrix(policy, states)  # [states, actions]
            loss = self.loss(scores, padded(regrets, fill=1.0, like=scores), self.cost_scale)
            loss = loss + supervised_loss(policy, lesson.document, self.supervised_weight)
            yield Update(loss, episode_logs(played, scores))


def action_values(episode: Episode, oracle: Oracle, rollout_steps: int) -> Scores:
    """Each action's reward, with what the oracle earns in the steps after it."""
    if not rollout_steps:
        return np.array(episode.action_rewards())
    values = []
    for action in range(1 + len(episode.state.candidates)):
        future = episode.clone()
        future.step(action)
        for _ in range(rollout_steps):
            if not future.done:
                future.step(oracle.best_action(future.state))
        values.append(future.score - episode.score)
    return np.array(values)


def margin_loss(scores: Tensor, costs: Tensor, scale: float) -> Tensor:
    best = scores.masked_fill(costs > TIE, MASKED)
    return ((scores + scale * costs).logsumexp(1) - best.logsumexp(1)).mean()


def expected_cost(scores: Tensor, costs: Tensor, scale: float) -> Tensor:
    return (scores.softmax(1) * scale * costs).sum(1).mean()
