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
from clustercoref.envs.trajectories.trajectory import Decision, Trajectory
from clustercoref.errors import InputError
from clustercoref.extras import needs_extra


def write_minari(
    trajectories: Iterable[Trajectory],
    dataset_id: str,
    max_candidates: int | None = None,
    features: Features | None = surface_features,
    links: Linker | None = None,
) -> Any:
    """Store the episodes as the environment would show them, and return the `MinariDataset`.

    `dataset_id` is like "coref/agent-v0". `max_candidates` is by default the most that a step
    offered, or with drop the policy's own. Beside an agent's `features`, give its `prepare` as
    `links`, for the encoding. The dataset holds the documents too, to recover its environment.
    """
    with needs_extra("offline", "write_minari"):
        import minari
    if not (played := [trajectory for trajectory in trajectories if trajectory.steps]):
        raise InputError("there is no trajectory with a step to write")
    if len({trajectory.drop for trajectory in played}) > 1:
        raise InputError("episodes with and without drop have different actions; store them apart")
    widest = max(len(step.links) for trajectory in played for step in trajectory.steps)
    own = max(len(t.steps[0].scores) - 2 for t in played) if played[0].drop else widest
    if (max_candidates := whole_number("max_candidates", max_candidates or own)) < widest:
        raise InputError(f"a step offers {widest} merges, and max_candidates is {max_candidates}")
    episodes = [_episode(trajectory, max_candidates, features, links) for trajectory in played]
    env: gym.Env[Any, Any] = gym.Env()  # Minari reads its spaces and its spec, and plays nothing
    env.observation_space, env.action_space = spaces_for(episodes[0]["observations"])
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
    trajectory: Trajectory, max_candidates: int, features: Features | None, linker: Linker | None
) -> dict[str, Any]:
    steps, text = trajectory.steps, trajectory.document.without_clusters()
    prepared = linker(text, trajectory.mentions) if linker else None
    built_in = trajectory.reward in METRICS
    episode = Episode(
        trajectory.document,
        trajectory.mentions,
        prepared if isinstance(prepared, Prepared) else [],
        agenda=trajectory._script,
        max_candidates=max_candidates,
        features=features,
        drop=trajectory.drop,
        reward=trajectory.reward if built_in else "b3",
        singletons=trajectory.singletons,
    )
    seen, scores = [episode.state.observation], [episode.true_score]
    for step in trajectory._offered_in(episode):
        episode.step(_action(step, max_candidates))
        seen.append(episode.state.observation)
        scores.append(episode.true_score)
    shaped = [trajectory.first_score, *(step.score for step in steps)]
    if not episode._batch._is_shaped:
        scores = shaped
    elif not built_in:  # a trajectory holds neither the metric nor its true scores
        scores = [np.nan] * len(scores)
    return {
        "observations": {name: np.stack([one[name] for one in seen]) for name in seen[0]},
        "actions": np.array([_action(step, max_candidates) for step in steps]),
        "rewards": [step.reward for step in steps],
        "terminations": [False] * (len(steps) - 1) + [True],
        "truncations": [False] * len(steps),
        "infos": {  # the reset's, and then each step's
            "score": np.array(scores),
            "shaped_score": np.array(shaped),
            "probability": np.array([1, *(step.probabilities[step.action] for step in steps)]),
        },
    }


def _action(step: Decision, max_candidates: int) -> int:
    return 1 + max_candidates if step.action == step.drop_action else step.action


def _spec(played: list[Trajectory], max_candidates: int, features: Features | None) -> EnvSpec:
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
        "drop": played[0].drop,
        "documents": [document_record(d) for d in dict.fromkeys(t.document for t in played)],
        "unstored": [name for name in storable if not storable[name]],
    }
    entry_point = f"{__name__}:{recovered_environment.__name__}"
    return EnvSpec("ClusterMerge-v0", entry_point, kwargs=json.loads(json.dumps(arguments)))


def _has_default_links(trajectory: Trajectory, max_candidates: int) -> bool:
    """Whether the environment's own links would have offered the same merges."""
    text, agenda = trajectory.document.without_clusters(), trajectory.agenda
    episode = Episode(
        text,
        trajectory.mentions,
        agenda=agenda,
        max_candidates=max_candidates,
        drop=trajectory.drop,
    )
    for step in trajectory.steps:
        if tuple(link[:2] for link in episode.state.links) != step.links:
            return False
        if step.mention not in (None, episode.state.current):
            return False
        episode.step(_action(step, max_candidates))
    return episode.done
