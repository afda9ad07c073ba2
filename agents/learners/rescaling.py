"""Reward-rescaled max-margin training, from Clark and Manning, "Deep Reinforcement Learning for
Mention-Ranking Coreference Models" (EMNLP 2016)."""

from collections.abc import Callable, Iterator

import numpy as np

from clustercoref.agents.core.loop import best_actions
from clustercoref.agents.core.model import can_drop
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
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.rewards import make_scorer
from clustercoref.errors import check_range
from clustercoref.features.flags import Flags


class RewardRescaling(Learner):
    """Scales each hinge loss by the final score that its one link would lose.

    The policy plays greedily. Then each step's link is swapped for each other on offer, with all
    other links left in place. That is exact for a ranker, whose choices are independent. Costs
    are multiplied by the document's mentions. A link to a mention that is dropped is lost.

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
    offers, actions = played.offers, played.actions[:, 0]
    steps, taken = np.arange(len(offers)), np.flatnonzero(actions)
    links = np.array(played.links_taken(0), np.int64).reshape(-1, 2)
    ends = np.stack([offers.anaphors, offers.antecedents], axis=2)
    finals = _finals(played, lesson, links, ends, lambda k: steps == taken[k])
    if not can_drop(played.documents[0].policy):
        return finals
    own = np.where(offers.action_mask[:, -1], offers.current, -1)
    drops = np.stack([own, own], axis=1)[:, None]
    dropping = _finals(played, lesson, links, drops, lambda k: np.isin(own, links[k]))
    return np.column_stack([finals, dropping[:, 1]])


def _finals(
    played: Rollouts, lesson: Lesson, links: Ints, tried: Ints, skipping: Callable[[int], Flags]
) -> Scores:
    """Each step gets a game that takes all links but those that it skips, and then passes or
    takes one of its `tried` links. A link from a mention to itself is a drop."""
    policy, _, board, _ = played.documents[0]
    steps, mentions = np.arange(len(tried)), len(board.mentions)
    scoring = lesson.reward, lesson.singletons, not can_drop(policy)
    scorer = make_scorer([lesson.document], played.offers._boards, 1, *scoring)
    scorer.start(steps[:1], steps[:1])
    node_of, new = np.arange(mentions, dtype=np.int32)[None], np.array([mentions])

    def take(link: Ints, skipped: Flags) -> None:
        merged = np.column_stack([node_of[:, link], new])
        merged[:, 1:] = -1 if link[0] == link[1] else merged[:, 1:]
        merged[skipped] = -1
        scorer.merge(merged)
        one, other, node = merged.T[..., None].astype(np.int32)
        np.copyto(node_of, node, where=(node_of == one) | (node_of == other))
        new[merged[:, 2] >= 0] += 1

    for link in board.merged:
        take(link, np.zeros(1, bool))
    scorer, node_of, new = scorer.select(0 * steps), node_of[0 * steps], new[0 * steps]
    for k, link in enumerate(links):
        take(link, skipping(k))

    nodes = np.where(tried < 0, -1, node_of[steps[:, None, None], tried]).astype(np.int64)
    drops = tried[..., 0] == tried[..., 1]
    joined = (nodes[..., 0] == nodes[..., 1]) & ~drops  # by other links
    nodes[joined | (nodes < 0).any(axis=2)] = -1
    nodes[drops, 1] = -1
    gains = np.zeros((len(steps), 1 + tried.shape[1]))
    scorer.try_merges(nodes, gains)
    return scorer.scores[:, None] + gains
