"""A policy that is one rule.

clustercoref evaluate --model rule_policy.SameWords --data sample --policy.threshold 0.9
"""

from clustercoref.agents import Policy
from clustercoref.envs import State


class SameWords(Policy):
    """Merges two clusters when enough of the smaller one's wordings are in the other."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = threshold

    def action_scores(self, state: State) -> list[float]:
        def wordings(cluster: tuple[int, ...]) -> set[str]:
            return {state.document.text(state.mentions[i]).lower() for i in cluster}

        sets = [(wordings(one), wordings(other)) for one, other in state.candidates]
        return [self.threshold, *(len(a & b) / min(len(a), len(b)) for a, b in sets)]
