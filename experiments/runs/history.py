"""Reading a run's history."""

from collections.abc import Sequence
from typing import Any

Epoch = dict[str, Any]


def scorings(history: Sequence[Epoch]) -> list[Epoch]:
    """Each time that dev was scored, within an epoch or at its end, with its epoch and stage."""
    return [
        {"epoch": epoch["epoch"], "stage": epoch["stage"], **scoring}
        for epoch in history
        for scoring in [*epoch.get("checks", ()), epoch]
        if "dev" in scoring
    ]


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The first scoring with the highest CoNLL F1, among the learner's if there are any."""
    return scorings(history)[-1 - since_best(history)]


def since_best(history: Sequence[Epoch]) -> int:
    ranks = [(one["stage"] == "train", one["dev"]["conll"]) for one in scorings(history)]
    return len(ranks) - 1 - ranks.index(max(ranks))


def dev_f1(epoch: Epoch, metric: str) -> float:
    return float(epoch["dev"][metric] if metric == "conll" else epoch["dev"][metric]["f1"])
