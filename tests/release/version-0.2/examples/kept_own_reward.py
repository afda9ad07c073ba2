"""A reward of one's own.

clustercoref train --reward own_reward.PairF --reward.beta 0.5
"""

from collections.abc import Sequence
from math import comb

from clustercoref.metrics import Column, Key, Metric, Score


class PairF(Metric):
    """The F-score of coreferent pairs of mentions. A beta below 1 favours precision."""

    additive_over = "clusters"  # so a merge needs only its own two columns

    def __init__(self, beta: float = 1.0) -> None:
        self.beta = beta

    def tally(self, columns: Sequence[Column], key: Key) -> tuple[float, ...]:
        right = sum(comb(count, 2) for column in columns for count in column.shared.values())
        return right, sum(comb(column.size, 2) for column in columns)

    def counts(self, tally: tuple[float, ...], key: Key) -> tuple[float, ...]:
        right, proposed = tally
        return right, key.links, right, proposed

    def score(self, counts: tuple[float, ...]) -> Score:
        recall, precision, _ = Score.of(*counts)
        below = self.beta**2 * precision + recall
        f = (1 + self.beta**2) * precision * recall / below if below else 0.0
        return Score(recall, precision, f)
