"""A model from outside, trained on the Gymnasium environment, as a policy."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Document, Span
from clustercoref.envs import ClusterMergeBatchEnv, ClusterMergeEnv, Offers, Prepared
from clustercoref.envs.core.boards import AnyLinks
from clustercoref.envs.core.observations import Observation, observe
from clustercoref.envs.gym.spaces import checked_action
from clustercoref.errors import InputError

_CHANGING_WRAPPERS = (
    gym.ObservationWrapper,
    gym.ActionWrapper,
    gym.wrappers.FrameStackObservation,
    gym.vector.VectorObservationWrapper,
    gym.vector.VectorActionWrapper,
)


class GymPolicy(BatchPolicy[Any]):
    """Shows a model the environment's observations, so that it is evaluated like any policy.

    Args:
        act: Takes an observation, and gives an action or a score for each action. As in the
            environment, a masked action is a pass.
        env: The environment that the model was trained on, single or vector, from which the
            agenda, the candidates, the links, the features and drop are taken.
    """

    def __init__(self, act: Callable[[Observation], Any], env: Any) -> None:
        game = _game_inside(env)
        self.agenda, self.max_candidates = str(game._rules.agenda), game._rules.max_candidates
        self.links_per_mention = game._rules.links_per_mention
        self.drop, self._actions = bool(game._rules.drop), game._rules.actions
        self._act, self._linker, self._features = act, game._sampler.linker, game._features

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> AnyLinks | Prepared | None:
        return self._linker(document, mentions) if self._linker else None

    def links_of(self, encoded: Any) -> Any:
        return encoded

    def scores(self, encoded: object, offers: Offers) -> np.ndarray:
        seen, scores = observe(offers, self._features), np.full(offers.action_mask.shape, -np.inf)
        for row, offered in enumerate(seen["action_mask"].astype(bool)):
            answer = np.asarray(self._act({name: rows[row] for name, rows in seen.items()})).ravel()
            if len(answer) == 1:
                action = checked_action(answer.item(), self._actions)
                scores[row, action if offered[action] else 0] = 0
            elif len(answer) == self._actions:
                scores[row, offers.action_mask[row]] = answer[offered]
            else:
                raise InputError(
                    f"act gave {len(answer)} numbers; it must give one action, or a score for "
                    f"each of the environment's {self._actions}"
                )
        return scores


def _game_inside(env: Any) -> ClusterMergeEnv | ClusterMergeBatchEnv:
    """Goes through the wrappers and vectors of Gymnasium and of Stable-Baselines3."""
    while not isinstance(env, ClusterMergeEnv | ClusterMergeBatchEnv):
        held, name = getattr(env, "__dict__", {}), type(env).__name__
        if isinstance(env, _CHANGING_WRAPPERS) or held.get("norm_obs") or "stacked_obs" in held:
            raise InputError(
                f"{name} changes the model's observations or actions, and GymPolicy shows the "
                "plain ones. Make the same change in `act`, and give `env.unwrapped`"
            )
        inner = [held[key] for key in ("env", "venv", "games", "envs") if key in held]
        if not inner:
            raise InputError(
                f"GymPolicy finds no ClusterMerge environment in this {name}; give it the one "
                "that the model was trained on, or one that is made in the same way"
            )
        env = inner[0][0] if isinstance(inner[0], list) else inner[0]
    return env
