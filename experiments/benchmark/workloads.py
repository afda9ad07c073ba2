"""Work to time, as a script that the first release can run too. It prints one JSON object."""

import json
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
import numpy as np

from clustercoref import load_corpus

AGENDAS = ("left-to-right", "easy-first", "best-first")
METRICS = ("b3", "muc", "ceafm", "ceafe", "lea", "blanc", "mentions", "conll")
GAMES = 256


def one_game(episodes: int, **arguments: Any) -> float:
    """Steps a second of random play, with observations and resets."""
    env, random = (
        gym.make("clustercoref.envs:ClusterMerge-v0", **arguments),
        np.random.default_rng(0),
    )
    for seed in range(episodes):  # warms what is kept of each document
        env.reset(seed=seed)
    env.step(1)
    started, steps = time.process_time(), 0
    for seed in range(episodes):
        (seen, _), ended = env.reset(seed=seed), False
        while not ended:
            seen, _, ended, _, _ = env.step(int(random.random() * seen["action_mask"].sum()))
            steps += 1
    return steps / (time.process_time() - started)


def many_games(steps: int, **arguments: Any) -> float:
    games = gym.make_vec("clustercoref.envs:ClusterMergeBatch-v0", GAMES, **arguments)
    (seen, _), random = games.reset(seed=0), np.random.default_rng(0)
    games.step(np.zeros(GAMES, np.int64))
    started, played, ended = time.process_time(), 0, np.zeros(GAMES, np.bool_)
    for _ in range(steps):
        played += GAMES - ended.sum()  # a step that only resets a game does not count
        actions = (random.random(GAMES) * seen["action_mask"].sum(axis=1)).astype(np.int64)
        seen, _, ended, _, _ = games.step(actions)
    return float(played / (time.process_time() - started))


def every_setting(work: Any, size: int) -> dict[str, float]:
    data = load_corpus("litbank")
    return {
        f"{agenda}, {metric}": work(size, data=data, agenda=agenda, reward=metric)
        for agenda, metric in product(AGENDAS, METRICS)
    }


def agent_features() -> dict[str, float]:
    from clustercoref.experiments import load_policy

    is_release = sys.argv[2:] == ["release"]
    agent: Any = load_policy("literary" if is_release else "literary-v1")
    arguments = {"data": "litbank", "split": "dev", "max_candidates": 8, "links": agent.prepare}
    arguments["features"] = agent.features
    if is_release:
        return {"speed": one_game(8, **arguments)}
    return {"speed": many_games(400, **arguments)}


def training() -> dict[str, float]:
    import torch

    from clustercoref.experiments import load_config, train

    torch.set_float32_matmul_precision("medium")  # as the command line does
    with TemporaryDirectory() as folder:
        train(load_config("sample", {"pretrain_epochs": 0, "epochs": 1}), Path(folder, "warm-up"))
        config, started = load_config("litbank-gold"), time.process_time()
        train(config, Path(folder, "run"))
        seconds = time.process_time() - started
        history = json.loads(Path(folder, "run", "history.json").read_text())
    best = max(epoch["dev"]["conll"] for epoch in history if epoch["stage"] == "train")
    return {"seconds": seconds / len(history), "dev": 100 * best}


def predicting() -> dict[str, float]:
    """The seconds from this process's start to a first sentence, and then for 5,000 tokens."""
    import torch

    from clustercoref import load

    torch.set_float32_matmul_precision("medium")  # as the command line does
    (resolver := load("general")).predict("She loads the encoder, and he warms it up for her.")
    cold = time.process_time()
    text = " ".join([token for d in load_corpus("litbank") for token in d.tokens][:5000])
    started = time.process_time()
    resolver.predict(text)
    return {"a sentence, cold": cold, "5,000 tokens, warm": time.process_time() - started}


if __name__ == "__main__":
    works: dict[str, Any] = {
        "one": lambda: every_setting(one_game, 3),
        "default": lambda: {"speed": one_game(12, data=load_corpus("litbank"))},
        "default batch": lambda: {"speed": many_games(900, data=load_corpus("litbank"))},
        "many": lambda: every_setting(many_games, 450),
        "features": agent_features,
        "training": training,
        "predicting": predicting,
    }
    print(json.dumps(works[sys.argv[1]]()))
