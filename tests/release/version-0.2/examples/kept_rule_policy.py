"""A policy that is one rule.

clustercoref evaluate --model rule_policy.SameWords --data sample --policy.threshold 0.9
"""

import numpy as np

from clustercoref import Document, Span
from clustercoref.agents import BatchPolicy
from clustercoref.envs import Offers


class SameWords(BatchPolicy):
    """Merges two clusters when enough of the smaller one's wordings are in the other."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = threshold

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> list[str]:
        return [document.text(mention).lower() for mention in mentions]

    def scores(self, wordings: list[str], offers: Offers) -> np.ndarray:
        scores = np.full(offers.action_mask.shape, self.threshold, float)  # column 0 is pass
        for row, state in zip(scores, offers.states(), strict=True):
            for action, clusters in enumerate(state.candidates, start=1):
                one, other = ({wordings[i] for i in cluster} for cluster in clusters)
                row[action] = len(one & other) / min(len(one), len(other))
        return scores
