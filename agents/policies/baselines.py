"""Policies that need no training."""

import random

import numpy as np

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Document, Span
from clustercoref.envs import Offers
from clustercoref.features.mentions import Ints


class RandomPolicy(BatchPolicy[str]):
    """Takes each action, pass included, with equal probability.

    Args:
        seed: With the text and the candidates, it fixes the choices. A run adds its own seed.
    """

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed

    def _add_seed(self, seed: int) -> None:
        self._seed += seed << 32

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> str:
        return document.fingerprint

    def scores(self, encoded: str, offers: Offers) -> list[list[float]]:
        actions = offers.action_mask.shape[1]
        seeds = (
            f"{self._seed} {encoded} {state.candidates or state.current}"
            for state in offers.states()
        )
        return [[d.random() for _ in range(actions)] for d in map(random.Random, seeds)]


class StringMatch(BatchPolicy[Ints]):
    """Merges mentions with the same lower-cased words, pronouns included."""

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> Ints:
        ids: dict[str, int] = {}
        return np.array([ids.setdefault(document.text(m).lower(), len(ids)) for m in mentions])

    def scores(self, encoded: Ints, offers: Offers) -> np.ndarray:
        scores = np.full(offers.action_mask.shape, 0.5)
        scores[:, 1 : 1 + offers.width] = encoded[offers.anaphors] == encoded[offers.antecedents]
        return scores
