"""A model from outside, trained on the Gymnasium environment, as a policy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Document, Span
from clustercoref.envs import Offers, surface_features
from clustercoref.envs.core.boards import AnyLinks
from clustercoref.envs.core.observing import Observation, observe
from clustercoref.envs.core.state import Features
from clustercoref.envs.gym.sampling import Linker


class GymPolicy(BatchPolicy[AnyLinks | None]):
    """Shows a model the environment's observations, so that it is evaluated like any policy.

    `act` takes an observation, and gives an action or a score for each slot of the action space.
    As in the environment, a masked action is a pass. The other arguments are the environment's,
    and must be those that the model was trained with.
    """

    def __init__(
        self,
        act: Callable[[Observation], Any],
        agenda: str = "left-to-right",
        max_candidates: int = 32,
        links_per_mention: int = 8,
        links: Linker | None = None,
        features: Features = surface_features,
    ) -> None:
        self.agenda, self.max_candidates = agenda, max_candidates
        self.links_per_mention = links_per_mention
        self._act, self._links, self._features = act, links, features

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> AnyLinks | None:
        return self._links(document, mentions) if self._links else None

    def links_of(self, encoded: AnyLinks | None) -> AnyLinks | None:
        return encoded

    def scores(self, encoded: object, offers: Offers) -> np.ndarray:
        seen, scores = observe(offers, self._features), np.full(offers.action_mask.shape, -np.inf)
        for row, merges in enumerate(offers.counts):
            answer = np.asarray(self._act({name: rows[row] for name, rows in seen.items()})).ravel()
            if len(answer) > 1:
                scores[row, : 1 + merges] = answer[: 1 + merges]
            else:
                scores[row, int(answer[0]) if answer[0] <= merges else 0] = 0
        return scores
