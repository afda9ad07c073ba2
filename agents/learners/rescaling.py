"""Reward-rescaled max-margin training, from Clark and Manning, "Deep Reinforcement Learning for
Mention-Ranking Coreference Models" (EMNLP 2016)."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from clustercoref.agents.learners.base import Learner, Lesson, Update
from clustercoref.agents.learners.terms import (
    MASKED,
    TIE,
    episode_logs,
    like,
    rescore,
    supervised_loss,
)
from clustercoref.agents.playing.released import Policy
from clustercoref.agents.playing.rollouts import Rollouts, best_actions
from clustercoref.agents.playing.scores import Scores
from clustercoref.envs import Episode
from clustercoref.errors import check_range


class RewardRescaling(Learner):
    """Scales each hinge loss by the final score that its one link would lose.

    The policy plays greedily. Then each step's link is swapped for each other on offer, with all
    other links left in place. That is exact for a ranker, whose choices are independent. Costs
    are multiplied by the document's mentions.

    Args:
        margin: How far the best action should outscore a worse one.
        supervised_weight: The weight of the policy's own `loss`, where it has one.
    """

    def __init__(self, margin: float = 1.0, supervised_weight: float = 1.0) -> None:
        super().__init__()
        check_range("margin", margin, 0)
        check_range("supervised_weight", supervised_weight, 0)
        self.margin, self.supervised_weight = margin, supervised_weight

    def updates(self, policy: Policy, lesson: Lesson) -> Iterator[Update]:
        played = lesson.roll_out(policy, 1, best_actions)
        if not played.moves:
            return
        regrets = np.ones(played.offers.action_mask.shape)
        for row, final in zip(regrets, swapped_scores(played), strict=True):
            row[: len(final)] = (final.max() - final) * played.mentions[0]

        scores = rescore(played)  # [steps, actions]
        costs = like(scores, regrets)
        best = scores.masked_fill(costs > TIE, MASKED).amax(1, keepdim=True)
        loss = (costs * (self.margin + scores - best).relu()).amax(1).mean()
        loss = loss + supervised_loss(policy, [lesson], self.supervised_weight)
        yield Update(loss, episode_logs(played, scores))


def swapped_scores(played: Rollouts) -> Iterator[Scores]:
    """For each step, the episode's final score had that step alone taken each of its actions."""
    states, actions, end = (
        played.offers.states(),
        played.actions[:, 0],
        Episode._of(played.episodes),
    )
    chosen = [s.links[a - 1][:2] if a else None for s, a in zip(states, actions, strict=True)]
    forest = nx.Graph(filter(None, chosen))
    for state, link in zip(states, chosen, strict=True):
        clusters = list(end.state.clusters)
        if link:
            forest.remove_edge(*link)
            cut = nx.node_connected_component(forest, link[0])
            forest.add_edge(*link)
            clusters = [tuple(m for m in cluster if m not in cut) for cluster in clusters]
            clusters.append(tuple(cut))
        board = end.scoreboard_of(clusters)
        where = {mention: i for i, cluster in enumerate(clusters) for mention in cluster}
        ends = [(where[anaphor], where[antecedent]) for anaphor, antecedent, _ in state.links]
        yield board.score + np.array([0, *(board.delta(a, b) if a != b else 0 for a, b in ends)])
