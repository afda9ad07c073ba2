"""With `start_from`, the model to continue gives the settings that the user does not."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from clustercoref.experiments.config.classes import FROM_PYTHON
from clustercoref.experiments.config.schema import IN_MEMORY, Config
from clustercoref.experiments.config.settings import Setting, is_of_a_preset, mapping_settings
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.trust import check_parsed

_OF_THE_MODEL = ("policy", "detector", "draws", "play_for", "pretrain_epochs")
_OF_ONE_RUN = (
    *("label", "seed", "device", "threads", "init", "start_from"),
    *("frozen_epochs", "best_among", "allow_seen"),
)
# What the source has under each of these keys does not go with the user's own value of another.
_GIVES_WAY_TO = {
    "data": ("data.name", "data.train"),
    "optimiser_arguments": ("optimiser", "optimiser_arguments"),
    "schedule_arguments": ("schedule", "schedule_arguments"),
    "rate_factors": ("rate_factors",),
}


def name_to_continue(settings: Sequence[Setting]) -> str | None:
    name = {key: value for key, value, _ in settings}.get("start_from")
    return None if name in (None, "null", "") else str(name)


def model_to_continue(settings: Sequence[Setting], resumed: Run | None) -> Run | None:
    """A run that is resumed holds what it inherited, so it can stand in for a deleted source."""
    if not (name := name_to_continue(settings)):
        return None
    if (source := run_of(name)) and source.exists():
        return source
    return resumed if resumed and resumed.exists() and resumed.config.start_from else None


def continued(
    settings: Sequence[Setting], source: Run, allow: Collection[str], model_only: bool
) -> list[Setting]:
    """The source's model replaces any preset's. The user's own settings go over both."""
    inherited = _inheritable(source.config, [setting.key for setting in settings])
    if model_only:
        inherited = {key: value for key, value in inherited.items() if key in _OF_THE_MODEL}
    check_parsed(source, inherited, allow)
    own = (s for s in settings if not (is_of_a_preset(s) and s.key.split(".")[0] in _OF_THE_MODEL))
    return [*mapping_settings(inherited), *own]


def _inheritable(source: Config, given: Collection[str]) -> dict[str, Any]:
    values: dict[str, Any] = asdict(source) | {"pretrain_epochs": 0}
    if source.data.train == IN_MEMORY:
        values["data"] = {"name": None}
    if "data.dev" in given:  # its labels may call for another setting
        values["data"]["singletons"] = None
    unwanted = {*_OF_ONE_RUN, *(key for key in values if _is_an_object(values[key]))}
    if "policy" in unwanted:
        unwanted.add("detector")
    for key, rivals in _GIVES_WAY_TO.items():
        if any(name in rivals or name.partition(".")[0] in rivals for name in given):
            unwanted.add(key)
    return {key: value for key, value in values.items() if key not in unwanted}


def _is_an_object(value: object) -> bool:
    return isinstance(value, dict) and FROM_PYTHON in value
