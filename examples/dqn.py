"""Deep Q-learning (Mnih et al. 2015), which reads any policy's scores as the actions' values.

clustercoref train --learner dqn.DQN --pretrain_epochs 0 --label dqn --out runs/dqn
clustercoref train --out runs/dqn --resume --epochs 8
clustercoref train --label agent --out runs/agent --epochs 8
clustercoref compare runs/agent runs/dqn --baseline agent
"""

from copy import deepcopy

import numpy as np
from torch.nn.functional import smooth_l1_loss

from clustercoref.agents import Learner, Update, evaluating, score_matrix


class DQN(Learner):
    """Plays games of each document, and then learns from steps of that epoch's games.

    A checkpoint cannot hold `Offers`. The buffer lasts for one epoch, so a resumed run, which
    begins with an epoch, loses nothing.

    Args:
        gamma: The discount of later rewards.
        epsilon: The share of actions that are drawn at random.
        replays: How many batches are learned from after each document.
        batch_size: The steps in a batch. They are of one document, which is then encoded once.
        target_every: After so many batches, the target network takes the policy's weights.
    """

    def __init__(
        self,
        gamma: float = 0.5,
        epsilon: float = 0.2,
        replays: int = 4,
        batch_size: int = 32,
        target_every: int = 20,
    ):
        super().__init__()
        self.gamma, self.epsilon, self.replays = gamma, epsilon, replays
        self.batch_size, self.target_every = batch_size, target_every
        self.buffer, self.epoch, self.batches = [], 0, 0

    def build(self, policy):
        self.target = deepcopy(policy).requires_grad_(False)

    def get_extra_state(self):
        """Nothing of the buffer needs saving. Without this method, `--resume` would refuse."""

    def set_extra_state(self, state):
        self.buffer = []

    def updates(self, policy, lesson):
        random = lesson.random
        if lesson.epoch != self.epoch:
            self.buffer, self.epoch = [], lesson.epoch

        def explore(offers, scores):
            any_action = np.where(offers.action_mask, random.random(scores.shape), -1).argmax(1)
            return np.where(random.random(len(offers)) < self.epsilon, any_action, scores.argmax(1))

        with evaluating(policy):
            played = lesson.roll_out(policy, 4, explore)
        if not played.live.any():
            return
        # A merge moves the score less in a longer text, so rewards are scaled by its mentions.
        rewards = (played.rewards * played.mentions)[played.live]
        self.buffer.append((played.offers, played.actions[played.live], rewards, played.next_rows))
        logs = {"return": played.rewards.sum(0).mean()}
        for _ in range(self.replays):
            if self.batches % self.target_every == 0:
                self.target.load_state_dict(policy.state_dict())
            self.batches += 1
            stored = self.buffer[random.integers(len(self.buffer))]
            rows = random.integers(len(stored[0]), size=self.batch_size)
            yield Update(self.error(policy, rows, *stored), logs)

    def error(self, policy, rows, offers, actions, rewards, next_rows):
        values = score_matrix(policy, offers[rows].states())[range(len(rows)), actions[rows]]
        with evaluating(self.target):
            best_next = score_matrix(self.target, offers[next_rows[rows].clip(0)].states()).amax(1)
        goes_on = values.new_tensor(next_rows[rows] >= 0)
        wanted = values.new_tensor(rewards[rows]) + self.gamma * goes_on * best_next
        return smooth_l1_loss(values, wanted)
