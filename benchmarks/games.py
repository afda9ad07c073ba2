"""The oracle's play in the environments, with observations and resets.

Its actions are worked out beforehand. Random play would merge almost always, which leaves far fewer
clusters on offer.
"""

import inspect
import time
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import Document
from clustercoref.envs import ClusterMergeBatchEnv, ClusterMergeEnv
from clustercoref.experiments import load_policy

Actions = NDArray[np.int64]  # [documents, steps]
_AGENDAS = ("left-to-right", "easy-first", "best-first")
_REWARDS = {"b3": "B³", "conll": "CoNLL"}


def measure(workload: Workload) -> Iterator[Row]:
    of_one = f"a step of one of {workload.games} games"
    default = 0.0
    for agenda, reward in product(_AGENDAS, _REWARDS):
        step = oracle_step(workload, agenda=agenda, reward=reward)
        default = default or step
        yield Row(f"{of_one}: {agenda}, {_REWARDS[reward]}", step, "µs")
    if "None" in str(inspect.signature(ClusterMergeEnv).parameters["features"].annotation):
        bare = oracle_step(workload, features=None)  # version 0.2.0 lacks it
        yield Row(f"{of_one}: `features=None`", bare, "µs", "the first row", default)
    agent: Any = load_policy(workload.agent)
    step = oracle_step(
        workload, "dev", max_candidates=8, links=agent.prepare, features=agent.features
    )
    yield Row(f"{of_one}: the agent's `r_c` as features, 8 candidates", step, "µs")
    documents = workload.documents("dev")
    env, actions = ClusterMergeEnv(documents), oracle_actions(documents)
    step = min(_single_step(env, documents, actions) for _ in range(3))
    yield Row("a step of `ClusterMerge-v0`", step, "µs")


def oracle_step(
    workload: Workload, split: str = "train", clock: Any = time.process_time, **arguments: Any
) -> float:
    """In microseconds, at the best of three."""
    documents = workload.documents(split)
    rules = {k: v for k, v in arguments.items() if k in ("agenda", "max_candidates", "links")}
    actions = oracle_actions(documents, **rules)
    games = ClusterMergeBatchEnv(workload.games, documents, **arguments)
    return min(_batch_step(games, actions, workload.steps, clock) for _ in range(3))


def oracle_actions(documents: Sequence[Document], **rules: Any) -> Actions:
    """At each step, the action with the highest B³ reward."""
    games = ClusterMergeBatchEnv(len(documents), documents, **rules)
    for i, document in enumerate(documents):
        own = np.arange(len(documents)) == i
        games.reset(seed=0, options={"document": document.id, "reset_mask": own})
    columns, over = [], np.zeros(len(documents), np.bool_)
    while not over.all():
        columns.append(games.action_rewards().argmax(axis=1))
        over |= games.step(columns[-1])[2]
    return np.stack([*columns, 0 * columns[0]], axis=1)


def _batch_step(games: ClusterMergeBatchEnv, actions: Actions, steps: int, clock: Any) -> float:
    (_, infos), places = games.reset(seed=0), np.zeros(games.num_envs, np.int64)
    started, played, ended = clock(), 0, np.zeros(games.num_envs, np.bool_)
    for _ in range(steps):
        playing = ~ended  # a step that only resets a game does not count
        _, _, ended, _, infos = games.step(actions[infos["document"], places])
        places = (places + 1) * playing
        played += int(np.count_nonzero(playing))
    return float(1e6 * (clock() - started) / played)


def _single_step(env: ClusterMergeEnv, documents: Sequence[Document], actions: Actions) -> float:
    started, played = time.process_time(), 0
    for document, own in zip(documents, actions.tolist(), strict=True):
        env.reset(options={"document": document.id})
        for action in own:
            played += 1
            if env.step(action)[2]:
                break
    return 1e6 * (time.process_time() - started) / played
