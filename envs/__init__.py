"""The game of merges. Importing this registers its environments with Gymnasium."""

import gymnasium

from clustercoref.envs.core.boards import Prepared
from clustercoref.envs.core.cluster_features import CLUSTER_FEATURE_NAMES
from clustercoref.envs.core.episodes import Episode, Episodes
from clustercoref.envs.core.games import Games
from clustercoref.envs.core.links import Link, Links
from clustercoref.envs.core.observations import SURFACE_FEATURE_NAMES, batched, surface_features
from clustercoref.envs.core.offers import Offers
from clustercoref.envs.core.state import State
from clustercoref.envs.gym.batch import ClusterMergeBatchEnv
from clustercoref.envs.gym.single import ClusterMergeEnv
from clustercoref.envs.trajectories.forest import merge_forest, write_graphml
from clustercoref.envs.trajectories.offline import write_minari
from clustercoref.envs.trajectories.storage import read_trajectory, write_trajectory
from clustercoref.envs.trajectories.trajectory import Decision, Shares, Trajectory
from clustercoref.features.pairs import LINK_FEATURE_NAMES

__all__ = [
    "CLUSTER_FEATURE_NAMES",
    "LINK_FEATURE_NAMES",
    "SURFACE_FEATURE_NAMES",
    "ClusterMergeBatchEnv",
    "ClusterMergeEnv",
    "Decision",
    "Episode",
    "Episodes",
    "Games",
    "Link",
    "Links",
    "Offers",
    "Prepared",
    "Shares",
    "State",
    "Trajectory",
    "batched",
    "merge_forest",
    "read_trajectory",
    "surface_features",
    "write_graphml",
    "write_minari",
    "write_trajectory",
]

gymnasium.register("ClusterMerge-v0", entry_point="clustercoref.envs:ClusterMergeEnv")
gymnasium.register(
    "ClusterMergeBatch-v0", vector_entry_point="clustercoref.envs:ClusterMergeBatchEnv"
)
