"""Reward-rescaled max-margin training, from Clark and Manning, "Deep Reinforcement Learning for
Mention-Ranking Coreference Models" (EMNLP 2016)."""

from collections.abc import Iterator

import numpy as np

from clustercoref.agents.core.loop import best_actions
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.core.scores import Scores
from clustercoref.agents.learners.base import Learner, Update
from clustercoref.agents.learners.lesson import Lesson
from clustercoref.agents.learners.rescoring import MASKED, rescore
from clustercoref.agents.learners.terms import (
    TIE,
    episode_logs,
    like,
    supervised_loss,
)
from clustercoref.envs.core.rewards import make_scorer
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

    def updates(self, policy: BatchPolicy, lesson: Lesson) -> Iterator[Update]:
        played = lesson.roll_out(policy, 1, best_actions)
        if not played.moves:
            return
        finals = np.where(played.offers.action_mask, swapped_scores(played, lesson), 0)
        regrets = (finals.max(axis=1, keepdims=True) - finals) * played.mentions[0]

        scores = rescore(played)  # [steps, actions]
        costs = like(scores, regrets)
        best = scores.masked_fill(costs > TIE, MASKED).amax(1, keepdim=True)
        loss = (costs * (self.margin + scores - best).relu()).amax(1).mean()
        loss = loss + supervised_loss(policy, [lesson], self.supervised_weight)
        yield Update(loss, episode_logs(played, scores))


def swapped_scores(played: Rollouts, lesson: Lesson) -> Scores:
    """[steps, actions]: the episode's final score, had that step alone taken that action."""
    offers, actions, board = played.offers, played.actions[:, 0], played.documents[0].board
    steps, mentions = np.arange(len(offers)), len(board.mentions)
    ledger = make_scorer([lesson.document], offers._boards, 1, lesson.reward, lesson.singletons)
    ledger.start(steps[:1], steps[:1])
    node_of, new = np.arange(mentions, dtype=np.int32)[None], np.array([mentions])

    def merge(link: tuple[int, int], skipping: list[int]) -> None:
        merged = np.column_stack([node_of[:, link], new])
        merged[skipping] = -1
        ledger.merge(merged)
        one, other, node = merged.T[..., None].astype(np.int32)
        np.copyto(node_of, node, where=(node_of == one) | (node_of == other))
        new[merged[:, 2] >= 0] += 1

    for link in board.merged:
        merge(link, skipping=[])
    # Each step gets a game of its own, which makes every link but that step's.
    ledger, node_of, new = ledger.select(0 * steps), node_of[0 * steps], new[0 * steps]
    for step, link in zip(np.flatnonzero(actions), played.links_taken(0), strict=True):
        merge(link, skipping=[int(step)])

    ends = np.stack([offers.anaphors, offers.antecedents], axis=2)
    nodes = node_of[steps[:, None, None], ends].astype(np.int64)
    nodes[nodes[..., 0] == nodes[..., 1]] = -1  # masked, or joined by other links
    gains = np.zeros(offers.action_mask.shape)
    ledger.try_merges(nodes, gains)
    return ledger.scores[:, None] + gains
