import torch
from torch import nn

from clustercoref.agents import Learner, Update, score_matrix


class ExpectedReward(Learner):
    def updates(self, policy, lesson):
        rewards = []

        def choose(episode, scores):
            rewards.append(torch.tensor(episode.action_rewards()))
            return lesson.sample(episode, scores)

        played = lesson.play(policy, choose)
        if played.steps:
            scores = score_matrix(policy, played.states)  # [states, actions]
            padded = nn.utils.rnn.pad_sequence(rewards, batch_first=True).to(scores)
            yield Update(-(scores.softmax(1) * padded).sum(), {"return": played.total_reward})
