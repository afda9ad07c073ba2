"""A system is the runs that differ only in seed and fold."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

from clustercoref.experiments.config.settings import flatten
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of

_NOT_THE_SYSTEM = ("seed", "device", "threads", "allow_seen")
_HOW_SCORED = ("fold", "test", "singletons", "format")
_CORPUS = ("name", "train", "dev")
_Keys = dict[str, Any]


class System(NamedTuple):
    name: str
    runs: list[Run]


def group(runs: Iterable[Run], by_corpus: bool) -> list[System]:
    """Named by their label, and where that is missing or shared, by what differs.

    With `by_corpus`, what a run was trained on is part of its system, and otherwise its fold.
    """
    grouped = defaultdict(list)
    for run in runs:
        config = _recipe(run, by_corpus)
        # Each seed may start from its own seed's ranker.
        for key in ("init", "start_from"):
            if config[key] and (source := run_of(config[key])) and source.exists():
                config[key] = _recipe(source, by_corpus)
        grouped[json.dumps(flatten(config), sort_keys=True)].append(run)
    systems = [json.loads(keys) for keys in grouped]
    names = [_name(keys, [s for s in systems if s["label"] == keys["label"]]) for keys in systems]
    shared = {name for name, count in Counter(names).items() if count > 1}
    return [
        System(f"{name} ({runs[0].folder.name})" if name in shared else name, runs)
        for name, runs in zip(names, grouped.values(), strict=True)
    ]


def _recipe(run: Run, by_corpus: bool) -> _Keys:
    config = asdict(run.config)
    ignored = _HOW_SCORED if by_corpus else _HOW_SCORED + _CORPUS
    config["data"] = {key: value for key, value in config["data"].items() if key not in ignored}
    return {key: value for key, value in config.items() if key not in _NOT_THE_SYSTEM}


def _name(keys: _Keys, alike: list[_Keys]) -> str:
    """An argument is named only where it sets apart two systems with the same class."""

    def differs(key: str) -> bool:
        owners = [owner for owner in keys if key.startswith(f"{owner}.")]
        peers = [other for other in alike if all(other.get(o) == keys[o] for o in owners)]
        return any(other.get(key) != keys[key] for other in peers)

    def short(key: str) -> str:
        return f"{key}={keys[key]}".replace("clustercoref.agents.", "")

    parts = [keys["label"] or "", *map(short, filter(differs, keys))]
    return " ".join(parts).strip() or short("policy")
