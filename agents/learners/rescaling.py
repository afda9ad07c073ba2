"""Reward-rescaled max-margin training, from Clark and Manning, "Deep Reinforcement Learning for
Mention-Ranking Coreference Models" (EMNLP 2016)."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from clustercoref.agents.learners.base import Learner, Lesson, Update
from clustercoref.agents.learners.terms import (
    MASKED,
    TIE,
    episode_logs,
    padded,
    score_matrix,
    supervised_loss,
)
from clustercoref.agents.playing.runner import Playthrough, Scores, greedy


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
        self.margin, self.supervised_weight = margin, supervised_weight

    def updates(self, policy: Any, lesson: Lesson) -> Iterator[Update]:
        played = lesson.play(policy, greedy)
        if not played.steps:
            return
        mentions = len(played.states[0].mentions)
        regrets = [(final.max() - final) * mentions for final in swapped_scores(played)]

        scores = score_matrix(policy, played.states)  # [states, actions]
        costs = padded(regrets, fill=1.0, like=scores)
        best = scores.masked_fill(costs > TIE, MASKED).amax(1, keepdim=True)
        loss = (costs * (self.margin + scores - best).relu()).amax(1).mean()
        loss = loss + supervised_loss(policy, lesson.document, self.supervised_weight)
        yield Update(loss, episode_logs(played, scores))


def swapped_scores(played: Playthrough) -> Iterator[Scores]:
    """For each step, the episode's final score had that step alone taken each of its actions."""
    chosen = [s.state.links[s.action - 1][:2] if s.action else None for s in played.steps]
    forest = nx.Graph(filter(None, chosen))
    for state, link in zip(played.states, chosen, strict=True):
        clusters = list(played.episode.state.clusters)
        if link:
            forest.remove_edge(*link)
            cut = nx.node_connected_component(forest, link[0])
            forest.add_edge(*link)
            clusters = [tuple(m for m in cluster if m not in cut) for cluster in clusters]
            clusters.append(tuple(cut))
        board = played.episode.scoreboard_of(clusters)
        where = {mention: i for i, cluster in enumerate(clusters) for mention in cluster}
        ends = [(where[anaphor], where[antecedent]) for anaphor, antecedent, _ in state.links]
        yield board.score + np.array([0, *(board.delta(a, b) if a != b else 0 for a, b in ends)])
