"""The batch of games as a vector environment of Stable-Baselines3, which must be installed."""

import time
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from clustercoref.envs.gym.batch import ClusterMergeBatchEnv
from clustercoref.errors import InputError
from clustercoref.extras import needs_extra

with needs_extra("sb3", "MergeVecEnv"):
    from stable_baselines3.common.vec_env import VecEnv
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnvIndices,
        VecEnvObs,
        VecEnvStepReturn,
    )

__all__ = ["MergeVecEnv"]


class MergeVecEnv(VecEnv):
    """It takes the arguments of `ClusterMergeBatch-v0`, and has the masks for MaskablePPO.

    A game's last info has its `episode`, as a `Monitor` would give it, for the reward curve.
    """

    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:
        self.games = games = ClusterMergeBatchEnv(
            num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments
        )
        super().__init__(num_envs, games.single_observation_space, games.single_action_space)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._started = time.time()

    def reset(self) -> VecEnvObs:
        if any(options != self._options[0] for options in self._options):
            raise InputError("all games of a MergeVecEnv must be given the same options")
        observations, infos = self.games.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = self._by_game(infos)
        self._returns[:] = self._lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, _, infos = self.games.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        each = self._by_game(infos)
        finals = self._by_game(infos["final_info"]) if ended.any() else []
        for g in ended.nonzero()[0]:
            self.reset_infos[g] = each[g]
            each[g] = finals[g] | {"terminal_observation": infos["final_obs"][g]}
            each[g]["episode"] = {
                "r": self._returns.item(g),
                "l": self._lengths.item(g),
                "t": time.time() - self._started,
            }
            self._returns[g] = self._lengths[g] = 0
        return observations, rewards.astype("float32"), ended, each

    def close(self) -> None:
        self.games.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.games, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError("the games of a MergeVecEnv have no attributes of their own to set")

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **named: Any
    ) -> list[Any]:
        """For the methods that give a row per game: `action_masks`, `action_rewards`, `render`."""
        rows = getattr(self.games, method_name)(*arguments, **named)
        return [rows[g] for g in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _by_game(self, infos: dict[str, Any]) -> list[dict[str, Any]]:
        keys = ("document", "score", "shaped_score", "action_mask", "masked_action")
        ids = [self.games.documents[i].id for i in infos["document"].tolist()]
        scores, shaped = infos["score"].tolist(), infos["shaped_score"].tolist()
        columns = ids, scores, shaped, infos["action_mask"], infos["masked_action"].tolist()
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
