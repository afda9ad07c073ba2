"""Whether a config may go on in a run folder that exists."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from clustercoref.errors import InputError, warn
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.config.settings import flatten
from clustercoref.experiments.runs.folder import Run

MAY_CHANGE = {"epochs", "device", "label", "allow_seen"}


def changed_settings(stored: Config, config: Config) -> dict[str, tuple[Any, Any]]:
    """Each key that differs, with its two values."""
    before, now = flatten(asdict(stored)), flatten(asdict(config))
    values = {key: (before.get(key), now.get(key)) for key in {**now, **before}}
    return {key: pair for key, pair in values.items() if pair[0] != pair[1]}


def check_may_change(run: Run, changes: Mapping[str, tuple[Any, Any]]) -> None:
    for key, (before, now) in changes.items():
        if key not in MAY_CHANGE:
            raise InputError(
                f"{run.folder} was started with {key}={before}, not {now}; "
                "resume it with its own options, or move it away to start afresh"
            )


def check_resumable(run: Run, config: Config, record: Mapping[str, Any]) -> None:
    check_may_change(run, changed_settings(run.config, config))
    if config.epochs < sum(epoch["stage"] == "train" for epoch in run.history):
        raise InputError(f"{run.folder} has already trained for more than {config.epochs} epochs")
    if any(record.get(key) != run.record.get(key) for key in ("data", "corpora")):
        raise InputError(f"the data has changed since {run.folder} was started")
    if record["versions"] != run.record["versions"]:
        warn(f"{run.folder} was started with other library versions; its figures may differ")
