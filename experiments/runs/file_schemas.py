"""What the files of a run must hold, so that damage is named before anything trips on it.

A shape is a type, a dict of the keys that must be there, or a list of the items' one shape.
"""

from math import isfinite
from typing import Any

from clustercoref.metrics.definitions import TITLES

_SPLIT = {"documents": int, "sha256": str}
_SCORE = {"recall": float, "precision": float, "f1": float}
_DEV = dict.fromkeys(TITLES, _SCORE) | {"conll": float, "singletons": str}

RECORD = {"versions": dict, "data": {"train": _SPLIT, "dev": _SPLIT}, "trained_on": [str]}
HISTORY = [{"epoch": int, "stage": str, "train": dict, "dev": _DEV}]
# The keys that every release stores. Without one, its default would stand in unseen.
CONFIG = {
    "policy": {"class_path": str},
    "learner": {"class_path": str},
    **dict.fromkeys(("detector", "reward", "reward_singletons"), object),
    "data": dict.fromkeys(("name", "fold", "train", "dev", "test", "singletons"), object),
    **dict.fromkeys(("label", "seed", "init", "pretrain_epochs", "pretrain_learning_rate"), object),
    **dict.fromkeys(("epochs", "learning_rate", "weight_decay", "average", "device"), object),
    "threads": object,
}


def flaw(value: Any, shape: Any, where: str = "") -> str | None:
    """The first way in which the value departs from the shape."""
    if not _is_a(value, shape if isinstance(shape, type) else type(shape)):
        return f"{where or 'it'} cannot be {value!r:.40}"
    parts = []
    if isinstance(shape, list):
        parts = [(item, shape[0], f"{where}[{i}]") for i, item in enumerate(value)]
    elif isinstance(shape, dict):
        if missing := [key for key in shape if key not in value]:
            return f"{where or 'it'} lacks {missing[0]!r}"
        parts = [(value[key], shape[key], f"{where}.{key}".lstrip(".")) for key in shape]
    return next(filter(None, (flaw(*part) for part in parts)), None)


def _is_a(value: Any, kind: type) -> bool:
    if kind is float:
        return isinstance(value, int) or (isinstance(value, float) and isfinite(value))
    return isinstance(value, kind)
