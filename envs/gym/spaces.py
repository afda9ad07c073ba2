"""The spaces of observations and actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from clustercoref.envs.core.checks import whole_number
from clustercoref.envs.core.observations import Observation
from clustercoref.errors import InputError

_LARGEST = float(np.finfo(np.float32).max)
_LAST_MENTION = np.iinfo(np.int32).max


def spaces_for(seen: Observation) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """The spaces of observations and of actions, from some rows of observations."""
    actions = seen["action_mask"].shape[1]

    def space_of(name: str) -> spaces.Space[Any]:
        if name == "action_mask":
            return spaces.MultiBinary(actions)
        if name == "features":
            return spaces.Box(-_LARGEST, _LARGEST, seen[name].shape[1:], np.float32)
        return spaces.Box(-1, _LAST_MENTION, seen[name].shape[1:], np.int64)

    return spaces.Dict([(name, space_of(name)) for name in seen]), spaces.Discrete(actions)


def checked_action(action: Any, actions: int) -> int:
    if not 0 <= (number := whole_number("an action", action)) < actions:
        raise InputError(f"the action {action} is outside Discrete({actions})")
    return number
