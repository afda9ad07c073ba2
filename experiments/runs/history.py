"""Reading a run's history."""

from collections.abc import Sequence
from typing import Any

Epoch = dict[str, Any]


def scorings(history: Sequence[Epoch]) -> list[Epoch]:
    """Each time that dev was scored, with its epoch and stage. The starting model's epoch is 0."""
    start = [{"epoch": 0, "stage": "start", "dev": e["start"]} for e in history if "start" in e]
    return start + [
        {"epoch": epoch["epoch"], "stage": epoch["stage"], **scoring}
        for epoch in history
        for scoring in [*epoch.get("checks", ()), epoch]
        if "dev" in scoring
    ]


def best_scoring(history: Sequence[Epoch], among: str) -> Epoch:
    """The first with the highest CoNLL F1. `among` is the config's `best_among`."""
    return scorings(history)[-1 - since_best(history, among)]


def since_best(history: Sequence[Epoch], among: str) -> int:
    """Until the learner has a scoring of its own, the others count under either rule."""
    ranks = [
        (among == "learner" and scoring["stage"] == "train", scoring["dev"]["conll"])
        for scoring in scorings(history)
    ]
    return len(ranks) - 1 - ranks.index(max(ranks))


def f1_of(scores: dict[str, Any], metric: str) -> float:
    return float(scores[metric] if metric == "conll" else scores[metric]["f1"])
