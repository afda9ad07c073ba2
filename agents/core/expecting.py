"""Playing for the reward that a policy expects.

The policy's own sampled games stand in for the gold that it cannot see. A second game then takes
the actions whose exact reward, averaged over those draws, is highest.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustercoref.agents.core.drawing import clusters_of, draw
from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.policy import BatchPolicy, can_drop
from clustercoref.envs import Episodes, Links, Offers
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Board, Boards
from clustercoref.envs.core.counts import METRICS
from clustercoref.envs.core.dynamics import Ints
from clustercoref.errors import check_range, unknown
from clustercoref.metrics import Metric
from clustercoref.metrics.table import SINGLETON_SETTINGS

_LEAST_AGREEMENT = 0.25  # for a link. Early in a game CEAF pays even for unlikely merges.
_LONGEST_BY_DEFAULT = 1000  # mentions; on longer texts greedy play scores higher


@dataclass(frozen=True)
class Expectation:
    """As a policy's `expectation`, it has the policy play for the reward that it expects.

    Args:
        draws: How many clusterings are drawn from the policy's probabilities.
        reward: A metric's name or a Metric. Without one it is CoNLL F1, and a text of over 1,000
            mentions is played greedily.
        singletons: Whether that metric keeps or drops them.
        seed: Of the draws. Each document starts from it afresh.
    """

    draws: int = 48
    reward: str | Metric | None = None
    singletons: str = "keep"
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("draws", self.draws, 1, 1024)
        if isinstance(self.reward, str) and self.reward not in METRICS:
            raise unknown("metric", self.reward, METRICS)
        if self.singletons not in SINGLETON_SETTINGS:
            raise unknown("singleton setting", self.singletons, SINGLETON_SETTINGS)


def expectation_of(policy: BatchPolicy) -> Expectation | None:
    expectation = getattr(policy, "expectation", None)
    return expectation if isinstance(expectation, Expectation) else None


def set_expectation(
    policy: BatchPolicy, draws: int, reward: str | Metric | None, singletons: str
) -> None:
    """With no draws, the policy plays greedily."""
    policy.expectation = Expectation(draws, reward, singletons) if draws else None  # type: ignore[attr-defined]


def deciding_game(document: EncodedDocument) -> EncodedDocument:
    """What gives the policy's answer, for one game: its own, unless it has an expectation."""
    how, is_long = (
        expectation_of(document.policy),
        len(document.board.mentions) > _LONGEST_BY_DEFAULT,
    )
    if not how or (is_long and not how.reward):
        return document
    drawn = draw(document, how.draws, how.seed)
    board = replace(document.board, links=_agreed_links(drawn))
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
        reward = how.reward or "conll"
        boards, each = Boards([board] * len(golds)), np.arange(len(golds))
        self._copies = Episodes(golds, boards, rules, each, reward, how.singletons)
        # Times the mentions, as in training, so that scores are alike in short and long texts.
        self._weights, self._followed = counts / len(drawn) * len(spans), 0

    def scores(self, encoded: Ints, offers: Offers) -> Any:
        [game], [step] = offers._game, offers._step
        for action in offers._games._position.actions[game, self._followed : step]:
            self._copies.step(np.full(len(self._copies), action))
        self._followed = step
        scores = self._weights @ self._copies.action_rewards()
        if self.drop and (encoded[:, offers.current[0]] >= 0).all():
            scores[-1] = min(scores[-1], 0)  # CEAF would pay to be rid of a sure but stray mention
        return scores[None]


def _agreed_links(drawn: Ints) -> Links:
    """From each mention to the one before it in any drawn cluster, scored by how many draws agree.

    Each also gets a link to itself, which offers no merge but gives it a turn among the last.
    """
    mentions, order = drawn.shape[1], drawn.argsort(axis=1, kind="stable")
    ordered = np.take_along_axis(drawn, order, axis=1)
    follows = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)
    keys = np.unique(order[:, 1:][follows] * mentions + order[:, :-1][follows])
    i, j = np.divmod(keys, max(mentions, 1))
    shares = np.mean([(labels[i] == labels[j]) & (labels[i] >= 0) for labels in drawn], axis=0)
    kept, own = shares >= _LEAST_AGREEMENT, np.arange(mentions)
    return Links(np.r_[i[kept], own], np.r_[j[kept], own], np.r_[shares[kept], np.zeros(mentions)])
