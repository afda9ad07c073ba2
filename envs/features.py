"""The default observation, which needs no model."""

import numpy as np
from numpy.typing import NDArray

from clustercoref.envs.state import State


def surface_features(state: State) -> NDArray[np.float32]:
    """A row per action: a flag for pass, then features of the link and of the two clusters."""
    merges = np.concatenate([state.link_features, state.cluster_features], axis=1)
    rows = np.zeros((1 + len(merges), 1 + merges.shape[1]), dtype=np.float32)
    rows[0, 0], rows[1:, 1:] = 1, merges
    return rows
