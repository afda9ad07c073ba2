"""The game of merges. Importing this registers `ClusterMerge-v0` with Gymnasium."""

import gymnasium

from clustercoref.envs.environment import ClusterMergeEnv
from clustercoref.envs.episode import Episode
from clustercoref.envs.features import surface_features
from clustercoref.envs.links import Link, Links
from clustercoref.envs.state import State
from clustercoref.envs.trajectories.forest import merge_forest, write_graphml
from clustercoref.envs.trajectories.storage import read_trajectory, write_trajectory
from clustercoref.envs.trajectories.trajectory import Decision, Shares, Trajectory

__all__ = [
    "ClusterMergeEnv",
    "Decision",
    "Episode",
    "Link",
    "Links",
    "Shares",
    "State",
    "Trajectory",
    "merge_forest",
    "read_trajectory",
    "surface_features",
    "write_graphml",
    "write_trajectory",
]

gymnasium.register("ClusterMerge-v0", entry_point="clustercoref.envs:ClusterMergeEnv")
