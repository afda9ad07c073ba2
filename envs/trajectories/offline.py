"""Trajectories as a Minari dataset, for offline RL."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from clustercoref.envs.core.agendas import Script
from clustercoref.envs.core.episodes import Episode
from clustercoref.envs.core.observing import surface_features
from clustercoref.envs.core.state import Features
from clustercoref.envs.gym.sampling import spaces_for
from clustercoref.envs.trajectories.trajectory import Trajectory
from clustercoref.errors import InputError
from clustercoref.extras import needs_extra


def write_minari(
    trajectories: Iterable[Trajectory],
    dataset_id: str,
    max_candidates: int | None = None,
    features: Features = surface_features,
) -> Any:
    """Store the episodes as the environment would show them, and return the `MinariDataset`.

    `dataset_id` is like "coref/agent-v0". `max_candidates` is by default the most that a step
    offered. Each step's `infos["probability"]` is the softmax probability of the action taken.
    """
    with needs_extra("offline", "write_minari"):
        import minari
    if not (played := [trajectory for trajectory in trajectories if trajectory.steps]):
        raise InputError("there is no trajectory with a step to write")
    widest = max(len(step.links) for trajectory in played for step in trajectory.steps)
    if (max_candidates := max_candidates or widest) < widest:
        raise InputError(f"a step offers {widest} merges, and max_candidates is {max_candidates}")
    episodes = [_episode(trajectory, max_candidates, features) for trajectory in played]
    observations, actions = spaces_for(episodes[0]["observations"]["features"][0])
    rewards = sorted({f"{t.reward} (singletons: {t.singletons})" for t in played})
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of no author given
            return minari.create_dataset_from_buffers(
                dataset_id,
                [minari.data_collector.EpisodeBuffer(**episode) for episode in episodes],
                observation_space=observations,
                action_space=actions,
                algorithm_name=", ".join(sorted({trajectory.policy for trajectory in played})),
                description=f"ClusterMerge-v0, with the reward {', '.join(rewards)}",
            )
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot write the dataset {dataset_id!r}: {error}") from None


def _episode(trajectory: Trajectory, max_candidates: int, features: Features) -> dict[str, Any]:
    steps, text = trajectory.steps, trajectory.document.without_clusters()
    script = Script([step.links for step in steps])
    episode = Episode(text, trajectory.mentions, [], agenda=script, max_candidates=max_candidates)
    seen = [episode.state.observe(features)]
    for step in steps:
        episode.step(step.action)
        seen.append(episode.state.observe(features))
    return {
        "observations": {name: np.stack([one[name] for one in seen]) for name in seen[0]},
        "actions": np.array([step.action for step in steps]),
        "rewards": [step.reward for step in steps],
        "terminations": [step is steps[-1] for step in steps],
        "truncations": [False] * len(steps),
        "infos": {"probability": np.array([step.probabilities[step.action] for step in steps])},
    }
