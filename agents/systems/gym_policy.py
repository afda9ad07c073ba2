"""A model from outside, trained on the Gymnasium environment, as a policy."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from clustercoref.agents.playing.policy import ActionScores, Policy
from clustercoref.document import Document, Span
from clustercoref.envs import State, surface_features
from clustercoref.envs.environment import Linker
from clustercoref.envs.state import Features, Observation


class GymPolicy(Policy):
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

    def prepare(
        self, document: Document, mentions: tuple[Span, ...]
    ) -> Iterable[tuple[int, int, float]] | None:
        return self._links(document, mentions) if self._links else None

    def action_scores(self, state: State) -> ActionScores:
        observation = {name: array.copy() for name, array in state.observe(self._features).items()}
        answer, actions = np.asarray(self._act(observation)).ravel(), 1 + len(state.candidates)
        if len(answer) > 1:
            return answer[:actions]
        chosen = answer[0] if answer[0] < actions else 0
        return np.where(np.arange(actions) == chosen, 0, -np.inf)
