"""Random play in the environments, with observations and resets."""

import time
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref.envs import ClusterMergeBatchEnv, ClusterMergeEnv
from clustercoref.experiments import load_policy

_AGENDAS = ("left-to-right", "easy-first", "best-first")
_REWARDS = {"b3": "B³", "conll": "CoNLL"}


def measure(workload: Workload) -> Iterator[Row]:
    documents = workload.documents("train")

    def batch(setting: str, **arguments: Any) -> Row:
        games = ClusterMergeBatchEnv(workload.games, **arguments)
        step = min(_batch_step(games, workload.steps) for _ in range(3))
        return Row(f"a step of one of {workload.games} games: {setting}", 1e6 * step, "µs")

    for agenda, reward in product(_AGENDAS, _REWARDS):
        yield batch(f"{agenda}, {_REWARDS[reward]}", data=documents, agenda=agenda, reward=reward)
    agent: Any = load_policy(workload.agent)
    yield batch(
        "the agent's `r_c` as features, 8 candidates",
        data=workload.documents("dev"),
        max_candidates=8,
        links=agent.prepare,
        features=agent.features,
    )
    env = ClusterMergeEnv(documents)
    step = min(_single_step(env, 10 * workload.steps) for _ in range(3))
    yield Row("a step of `ClusterMerge-v0`", 1e6 * step, "µs")


def _batch_step(games: ClusterMergeBatchEnv, steps: int) -> float:
    (seen, _), random = games.reset(seed=0), np.random.default_rng(0)
    started, played, ended = time.process_time(), 0, np.zeros(games.num_envs, np.bool_)
    for _ in range(steps):
        played += int((~ended).sum())  # a step that only resets a game does not count
        actions = random.random(games.num_envs) * seen["action_mask"].sum(axis=1)
        seen, _, ended, _, _ = games.step(actions.astype(np.int64))
    return (time.process_time() - started) / played


def _single_step(env: ClusterMergeEnv, steps: int) -> float:
    (seen, _), random = env.reset(seed=0), np.random.default_rng(0)
    started = time.process_time()
    for _ in range(steps):
        seen, _, ended, _, _ = env.step(int(random.random() * seen["action_mask"].sum()))
        if ended:
            seen, _ = env.reset()
    return (time.process_time() - started) / steps
