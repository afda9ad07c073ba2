"""Policies that need no training."""

import random
from collections import Counter

from clustercoref.agents.playing.policy import Policy
from clustercoref.document import Clusters, Document, Span
from clustercoref.envs import State


class RandomPolicy(Policy):
    """Takes each action, pass included, with equal probability.

    Args:
        seed: With the text and the candidates, it fixes the choices.
    """

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> None:
        self._text = document.fingerprint

    def action_scores(self, state: State) -> list[float]:
        draws = random.Random(f"{self._seed} {self._text} {state.candidates}")
        return [draws.random() for _ in range(1 + len(state.candidates))]


class StringMatch(Policy):
    """Merges mentions with the same lower-cased words, pronouns included."""

    def action_scores(self, state: State) -> list[float]:
        def words(mention: int) -> str:
            return state.document.text(state.mentions[mention]).lower()

        return [0.5, *(float(words(i) == words(j)) for i, j, _ in state.links)]


class Oracle(Policy):
    """Merges by gold entity. It is the only policy that the runner shows the gold to.

    It chooses among the candidates on offer, so its score is the ceiling that their pruning leaves.
    `gold` is for stepping an episode yourself; `play` replaces it with each document's own.
    """

    def __init__(self, gold: Clusters = ()) -> None:
        self.see(gold)

    def see(self, gold: Clusters) -> None:
        self._entity_of = {span: i for i, cluster in enumerate(gold) for span in cluster}

    def action_scores(self, state: State) -> list[float]:
        """A merge scores the share of its pairs of mentions that corefer, and pass one half."""

        def entities(cluster: tuple[int, ...]) -> Counter[int | None]:
            return Counter(self._entity_of.get(state.mentions[i]) for i in cluster)

        scores = [0.5]
        for one, other in state.candidates:
            others = entities(other)
            right = sum(n * others[e] for e, n in entities(one).items() if e is not None)
            scores.append(right / (len(one) * len(other)))
        return scores

    def best_action(self, state: State) -> int:
        scores = self.action_scores(state)
        return scores.index(max(scores))
