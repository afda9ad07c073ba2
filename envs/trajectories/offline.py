"""Trajectories as a Minari dataset, for offline RL."""

import json
import warnings
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from clustercoref.envs.core.boards import Linker, Prepared
from clustercoref.envs.core.checks import whole_number
from clustercoref.envs.core.counts import METRICS
from clustercoref.envs.core.episodes import Episode
from clustercoref.envs.core.observations import surface_features
from clustercoref.envs.core.state import Features
from clustercoref.envs.gym.single import ClusterMergeEnv
from clustercoref.envs.gym.spaces import spaces_for
from clustercoref.envs.trajectories.storage import document_record, read_document_record
from clustercoref.envs.trajectories.trajectory import Trajectory
from clustercoref.errors import InputError
from clustercoref.extras import needs_extra


def write_minari(
    trajectories: Iterable[Trajectory],
    dataset_id: str,
    max_candidates: int | None = None,
    features: Features = surface_features,
    links: Linker | None = None,
) -> Any:
    """Store the episodes as the environment would show them, and return the `MinariDataset`.

    `dataset_id` is like "coref/agent-v0". `max_candidates` is by default the most that a step
    offered. Beside an agent's `features`, give its `prepare` as `links`, for the encoding. The
    dataset holds the documents too, so that it can recover its environment.
    """
    with needs_extra("offline", "write_minari"):
        import minari
    if not (played := [trajectory for trajectory in trajectories if trajectory.steps]):
        raise InputError("there is no trajectory with a step to write")
    widest = max(len(step.links) for trajectory in played for step in trajectory.steps)
    if (max_candidates := whole_number("max_candidates", max_candidates or widest)) < widest:
        raise InputError(f"a step offers {widest} merges, and max_candidates is {max_candidates}")
    episodes = [_episode(trajectory, max_candidates, features, links) for trajectory in played]
    env: gym.Env[Any, Any] = gym.Env()  # Minari reads its spaces and its spec, and plays nothing
    env.observation_space, env.action_space = spaces_for(episodes[0]["observations"]["features"][0])
    env.spec = _spec(played, max_candidates, features)
    rewards = sorted({f"{t.reward} (singletons: {t.singletons})" for t in played})
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of no author given
            return minari.create_dataset_from_buffers(
                dataset_id,
                [minari.data_collector.EpisodeBuffer(**episode) for episode in episodes],
                env=env,
                algorithm_name=", ".join(sorted({trajectory.policy for trajectory in played})),
                description=f"ClusterMerge-v0, with the reward {', '.join(rewards)}",
            )
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot write the dataset {dataset_id!r}: {error}") from None


def recovered_environment(
    documents: list[dict[str, Any]], unstored: list[str], **arguments: Any
) -> ClusterMergeEnv:
    """What a dataset's `recover_environment` calls. Stored datasets name it by its path."""
    if missing := [name for name in unstored if name not in arguments]:
        raise InputError(
            f"the dataset could not store its episodes' {' and '.join(missing)}; give them as in "
            f"recover_environment({', '.join(f'{name}=...' for name in missing)})"
        )
    arguments.setdefault("data", list(map(read_document_record, documents)))
    return ClusterMergeEnv(**arguments)


def _episode(
    trajectory: Trajectory, max_candidates: int, features: Features, linker: Linker | None
) -> dict[str, Any]:
    steps, text = trajectory.steps, trajectory.document.without_clusters()
    prepared = linker(text, trajectory.mentions) if linker else None
    episode = Episode(
        text,
        trajectory.mentions,
        prepared if isinstance(prepared, Prepared) else [],
        agenda=trajectory._script,
        max_candidates=max_candidates,
        features=features,
    )
    seen = [episode.state.observation]
    for step in trajectory._offered_in(episode):
        episode.step(step.action)
        seen.append(episode.state.observation)
    return {
        "observations": {name: np.stack([one[name] for one in seen]) for name in seen[0]},
        "actions": np.array([step.action for step in steps]),
        "rewards": [step.reward for step in steps],
        "terminations": [False] * (len(steps) - 1) + [True],
        "truncations": [False] * len(steps),
        "infos": {  # the reset's, and then each step's
            "score": np.array([trajectory.first_score, *(step.score for step in steps)]),
            "probability": np.array([1, *(step.probabilities[step.action] for step in steps)]),
        },
    }


def _spec(played: list[Trajectory], max_candidates: int, features: Features) -> EnvSpec:
    """A spec is JSON. What that cannot hold is listed, and asked for when it is recovered."""
    settings = {name: getattr(played[0], name) for name in ("agenda", "reward", "singletons")}
    storable = {
        name: all(getattr(t, name) == value for t in played) for name, value in settings.items()
    }
    storable["reward"] &= settings["reward"] in METRICS
    storable["mentions"] = all(t.mentions == t.document.mentions for t in played)
    storable["links"] = all(_has_default_links(t, max_candidates) for t in played)
    storable["features"] = features is surface_features
    arguments = {name: value for name, value in settings.items() if storable[name]} | {
        "max_candidates": max_candidates,
        "documents": [document_record(d) for d in dict.fromkeys(t.document for t in played)],
        "unstored": [name for name in storable if not storable[name]],
    }
    entry_point = f"{__name__}:{recovered_environment.__name__}"
    return EnvSpec("ClusterMerge-v0", entry_point, kwargs=json.loads(json.dumps(arguments)))


def _has_default_links(trajectory: Trajectory, max_candidates: int) -> bool:
    """Whether the environment's own links would have offered the same merges."""
    text, agenda = trajectory.document.without_clusters(), trajectory.agenda
    episode = Episode(text, trajectory.mentions, agenda=agenda, max_candidates=max_candidates)
    for step in trajectory.steps:
        if tuple(link[:2] for link in episode.state.links) != step.links:
            return False
        episode.step(step.action)
    return episode.done
