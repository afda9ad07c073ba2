"""Playing for the reward that a policy expects.

The policy's own sampled games stand in for the gold that it cannot see. A second game then makes
the merges on which most of those draws agree, and after that takes the actions whose exact reward,
averaged over the draws, is highest.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustercoref.agents.core.consensus import SURE, agreed_links
from clustercoref.agents.core.drawing import clusters_of, draw
from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.model import can_drop
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.envs import Episodes, Offers
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Board, Boards
from clustercoref.envs.core.checks import whole_number
from clustercoref.envs.core.counts import METRICS
from clustercoref.envs.core.dynamics import Ints, Reals
from clustercoref.envs.trajectories.trajectory import TIE
from clustercoref.errors import check_range, unknown
from clustercoref.metrics import Metric
from clustercoref.metrics.table import SINGLETON_SETTINGS

MOST_DRAWS = 1024


@dataclass(frozen=True)
class Expectation:
    """As a policy's `expectation`, it has the policy play for the reward that it expects.

    Args:
        draws: How many clusterings are drawn from the policy's probabilities.
        reward: A metric's name or a Metric.
        singletons: Whether that metric keeps or drops them.
        seed: Of the draws. Each document starts from it afresh.
    """

    draws: int = 48
    reward: str | Metric = "conll"
    singletons: str = "keep"
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("draws", whole_number("draws", self.draws), 1, MOST_DRAWS)
        check_range("seed", whole_number("seed", self.seed), 0)
        if not isinstance(self.reward, Metric) and self.reward not in METRICS:
            raise unknown("metric", str(self.reward), METRICS)
        if self.singletons not in SINGLETON_SETTINGS:
            raise unknown("singleton setting", self.singletons, SINGLETON_SETTINGS)


def expectation_of(policy: BatchPolicy) -> Expectation | None:
    """A user's policy may hold something else under that name."""
    expectation = getattr(policy, "expectation", None)
    return expectation if isinstance(expectation, Expectation) else None


def set_expectation(policy: BatchPolicy, draws: int, reward: str | Metric, singletons: str) -> None:
    """With no draws, the policy plays greedily."""
    policy.expectation = Expectation(draws, reward, singletons) if draws else None  # type: ignore[attr-defined]


def deciding_game(document: EncodedDocument) -> EncodedDocument:
    """What gives the policy's answer, for one game: its own, unless it has an expectation."""
    if not (how := expectation_of(document.policy)):
        return document
    drawn = draw(document, how.draws, how.seed)
    board = replace(document.board, links=agreed_links(drawn))
    policy = ExpectedReward(board, drawn, how, can_drop(document.policy))
    return EncodedDocument(policy, document.gold, board, drawn)


class ExpectedReward(BatchPolicy[Ints]):
    """It follows its game in a copy for each draw, which has that draw as its gold."""

    # The doubtful mentions come last, when their rewards show what is at stake in the end.
    agenda, max_candidates = "easy-first", 8

    def __init__(self, board: Board, drawn: Ints, how: Expectation, drop: bool) -> None:
        spans, self.drop = board.mentions, drop
        distinct, counts = np.unique(drawn, axis=0, return_counts=True)
        golds = [
            board.document.with_clusters([spans[i] for i in one] for one in clusters_of(labels))
            for labels in distinct
        ]
        rules = Rules(self.agenda, self.max_candidates, self.links_per_mention, drop)
        boards, each = Boards([board] * len(golds)), np.arange(len(golds))
        self._copies = Episodes(golds, boards, rules, each, how.reward, how.singletons)
        self._shares, self._followed = counts / len(drawn), 0

    def scores(self, encoded: Ints, offers: Offers) -> Any:
        [game], [step] = offers._game, offers._step
        for action in offers._games._position.actions[game, self._followed : step]:
            self._copies.step(np.full(len(self._copies), action))
        self._followed = step
        rewards = self._copies.action_rewards()
        # Times the mentions, as in training, so that scores are alike in short and long texts.
        scores = self._shares @ rewards * encoded.shape[1]
        if offers.counts[0] and offers.link_scores[0, 0] == SURE:
            scores[0] = scores[1 + offers.width :] = -np.inf  # pass, and any drop
        elif self.drop and (encoded[:, offers.current[0]] >= 0).all():
            scores[-1] = min(scores[-1], 0)  # CEAF would pay to be rid of a sure but stray mention
        return scores[None]

    def votes(self, scores: Reals) -> Reals:
        """For each action of the step that has these scores, the share of the draws it suits best.

        A draw that is indifferent votes for the higher score.
        """
        rewards = self._copies.action_rewards()[:, : len(scores)]
        is_best = rewards >= rewards.max(axis=1, keepdims=True) - TIE
        by_score = np.argsort(-scores, kind="stable")
        best = by_score[is_best[:, by_score].argmax(axis=1)]
        return np.bincount(best, self._shares, len(scores)).astype(np.float64)
