"""From settings to a checked and complete Config."""

import json
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from difflib import get_close_matches
from inspect import isclass
from typing import Any, Literal

import yaml
from jsonargparse import ArgumentError, ArgumentParser

from clustercoref import agents
from clustercoref.errors import InputError, located, unknown
from clustercoref.experiments.config.classes import (
    allow_current_folder,
    import_class,
    with_public_paths,
)
from clustercoref.experiments.config.completing import completed
from clustercoref.experiments.config.continuing import (
    continued,
    model_to_continue,
    name_to_continue,
)
from clustercoref.experiments.config.paths import anchored
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.config.settings import (
    Setting,
    flatten,
    is_of_a_preset,
    mapping_settings,
    read_settings,
    with_format_1_presets,
)
from clustercoref.experiments.migrations import with_format_1_defaults
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.trust import check_run_configs
from clustercoref.files import PathLike
from clustercoref.metrics import Metric
from clustercoref.metrics.definitions import TITLES

_TABLES = ("optimiser_arguments", "schedule_arguments", "rate_factors")
_DEFAULT_CLASSES = (Setting("policy", "ClarkManning"), Setting("learner", "LearningToSearch"))


def load_config(
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    allow: Collection[str] = (),
) -> Config:
    """A preset or a YAML file, with overrides such as `{"data.fold": 1}`.

    Without either, the settings are those of the model in `start_from`, or else of `sample`.
    `allow` names the outside classes that someone else's run may import.
    """
    return resolve_config(with_config(config, mapping_settings(overrides or {})), allow)


def with_config(config: PathLike | None, overrides: Sequence[Setting]) -> list[Setting]:
    if config is None and name_to_continue(overrides):
        return list(overrides)
    return [*read_settings("sample" if config is None else config), *overrides]


def resolve_config(
    settings: Sequence[Setting],
    allow: Collection[str] = (),
    resumed: Run | None = None,
    format_1: bool = False,
) -> Config:
    """`format_1` gives the defaults under which runs of that format were started."""
    check_run_configs(settings, allow)
    settings = anchored(list(with_format_1_presets(settings)) if format_1 else settings)
    if source := model_to_continue(settings, resumed):
        model_only = format_1 or any(map(is_of_a_preset, settings))
        settings = continued(settings, source, allow, model_only)
    settings = [*_DEFAULT_CLASSES, *settings]
    try:
        values = _parse(settings)
    except ArgumentError as error:
        raise _explain(settings, error) from None
    its_data = source.config.data if source else None
    config = completed(Config.from_dict(values), its_data, {s.key for s in settings})
    return with_format_1_defaults(config) if format_1 else config


def make_parser() -> ArgumentParser:
    allow_current_folder()
    for name in agents.__all__:  # an imported class can go by its short name
        getattr(agents, name)
    parser = ArgumentParser(prog="clustercoref train", exit_on_error=False, allow_abbrev=False)
    parser.add_argument("--policy", type=agents.BatchPolicy, help="The policy's class.")
    parser.add_argument("--learner", type=agents.Learner, help="The class that trains it.")
    detectors: Any = agents.MentionDetector | None
    parser.add_argument("--detector", type=detectors, help="What finds the mentions; null is gold.")
    names: Any = Literal[tuple(TITLES)]
    parser.add_argument("--reward", type=names | Metric, default="b3", help="A metric.")
    parser.add_class_arguments(Config, skip={"policy", "learner", "detector", "reward"})
    return parser


def _parse(settings: Sequence[Setting]) -> dict[str, Any]:
    parser = make_parser()
    with warnings.catch_warnings():
        # A new class keeps the arguments that it shares with the old. jsonargparse 5 will differ.
        warnings.filterwarnings("ignore", r"\s*(Changing class_path|By default only one)")
        parsed = parser.parse_args([_flag(key, value) for key, value in _with_tables(settings)])
    return dict(yaml.safe_load(parser.dump(parsed, skip_unset=False)))


def _with_tables(settings: Sequence[Setting]) -> Iterator[tuple[str, Any]]:
    """Each table goes to the parser whole, since the names in it may have dots."""
    tables: dict[str, dict[str, Any]] = {}
    for key, value, _ in settings:
        top, _, name = key.partition(".")
        if top in _TABLES and name:
            with suppress(json.JSONDecodeError):  # a flag's value is still text
                value = json.loads(value) if isinstance(value, str) else value
            tables[top] = tables.get(top, {}) | {name: value}
            yield top, tables[top]
        else:
            tables.pop(key, None)
            yield key, value


def _flag(key: str, value: Any) -> str:
    if value is None or value == "null":  # under a dotted key, it would reach a class as "None"
        value = None
        while "." in key:
            key, _, last = key.rpartition(".")
            value = {last: value}
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    return f"--{key}={with_public_paths(text)}"


def _explain(settings: Sequence[Setting], failure: ArgumentError) -> InputError:
    """Find the first setting that the parser refuses, and say what is wrong with it."""
    known: dict[str, Any] = {}
    for count, (key, value, place) in enumerate(settings, start=1):
        try:
            known = flatten(_parse(settings[:count]))
        except ArgumentError as error:
            if "required" in str(error):  # a later setting may give it
                continue
            try:
                with located(place) if place else nullcontext():
                    raise _fault(key, value, known, error)
            except InputError as explained:
                return explained
    return InputError(_cause(failure))


def _fault(key: str, value: Any, known: dict[str, Any], error: ArgumentError) -> InputError:
    if key == "data":
        return InputError("give a corpus as data.name, or your files as data.train and data.dev")
    if get_close_matches(key.partition(".")[0], ("variants", "grid"), cutoff=0.75):
        return InputError(f"unknown key {key!r}; only `clustercoref sweep` takes variants and grid")
    if key not in known and key.partition(".")[0] not in _TABLES:
        return unknown("key", key, known, choices=_neighbours(key, known))
    if value is None:
        return InputError(f"{key} needs a value")
    if isinstance(value, str) and re.fullmatch(r"([A-Za-z_]\w*\.)+\w+", value):
        import_class(value)  # its own error says more
    if key == "reward" and "." not in str(value):
        return unknown("reward", value, TITLES)
    if "dot import path" in str(error) and known.get(key) and (names := _built_in_like(known[key])):
        return unknown("class", value, names)
    return InputError(f"{key} cannot be {value!r}: {_cause(error)}")


def _neighbours(key: str, known: Iterable[str]) -> list[str]:
    """The keys at this one's level."""
    parents = key.split(".")[:-1]
    cut = (other.split(".")[: len(parents) + 1] for other in known)
    return list(dict.fromkeys(".".join(parts) for parts in cut if parts[:-1] == parents))


def _built_in_like(class_path: str) -> list[str]:
    """The public classes that can take this one's place."""
    kinds = (
        agents.BatchPolicy,
        agents.Learner,
        agents.Pooling,
        agents.Encoder,
        agents.MentionDetector,
    )
    own = tuple(kind for kind in kinds if issubclass(import_class(class_path), kind))
    classes = {name: getattr(agents, name) for name in agents.__all__}
    return [n for n, c in classes.items() if isclass(c) and issubclass(c, own) and c not in kinds]


def _cause(error: ArgumentError) -> str:
    """jsonargparse lists a fault for each type of a union, under headings."""
    lines = [line.strip(" -") for line in str(error).splitlines()]
    causes = [line for line in lines if line and not re.search(r":$|NoneType|^Given |^Subt", line)]
    return causes[-1].partition(" Got value")[0] if causes else str(error)
