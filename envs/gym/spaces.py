"""The spaces of observations and actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from clustercoref.envs.core.checks import whole_number
from clustercoref.errors import InputError
from clustercoref.features.pairs import Floats

_LARGEST = float(np.finfo(np.float32).max)


def spaces_for(features: Floats) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """The spaces of observations and of actions, from one game's features."""
    observations = spaces.Dict(
        features=spaces.Box(-_LARGEST, _LARGEST, features.shape, np.float32),
        action_mask=spaces.MultiBinary(len(features)),
    )
    return observations, spaces.Discrete(len(features))


def checked_action(action: Any, max_candidates: int) -> int:
    if not 0 <= (number := whole_number("an action", action)) <= max_candidates:
        raise InputError(f"the action {action} is outside Discrete({1 + max_candidates})")
    return number
