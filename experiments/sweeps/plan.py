"""A sweep file is a config file with two more keys: `variants` and `grid`."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product
from math import prod
from pathlib import Path

import yaml

from clustercoref.errors import InputError
from clustercoref.experiments.config.parsing import resolve_config
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.config.settings import (
    Setting,
    entries,
    node_settings,
    place_of,
    read_yaml,
    with_base,
)

MAX_RUNS = 1000
_NOTHING = yaml.MappingNode("", [])


def plan(path: Path, overrides: Sequence[Setting] = ()) -> dict[str, Config]:
    """Each run's config by the name of its folder: every variant at every point of the grid."""
    top = entries(read_yaml(path), path)
    variants = entries(top.pop("variants", _NOTHING), path) or {"": _NOTHING}
    axes = _axes(top.pop("grid", _NOTHING), path, ())
    shared = [setting for key, node in top.items() for setting in node_settings(node, path, (key,))]
    if (size := len(variants) * prod(map(len, axes))) > MAX_RUNS:
        raise InputError(f"{path}: {size} runs, and a sweep takes at most {MAX_RUNS}")

    swept = {key for axis in axes for value in axis for key, _, _ in value}
    if fixed := [key for key, _, _ in overrides if key in swept]:
        raise InputError(f"--{fixed[0]} would make runs the same: it is in the grid of {path}")

    configs: dict[str, Config] = {}
    for point, (variant, node) in product(product(*axes), variants.items()):
        chosen, own = list(chain(*point)), list(node_settings(node, path))
        for key, _, place in own:
            if key in swept:
                raise InputError(f"{place}: {key} is in the grid, which would override it here")
        label = [Setting("label", variant)] if variant else []
        settings = with_base([*shared, *label, *own, *chosen], path)
        config = resolve_config([*settings, *overrides])
        name = _folder_name([variant, *(f"{key}={value}" for key, value, _ in chosen)])
        if name.lower() in map(str.lower, configs):
            raise InputError(f"{path}: two runs would both be named {name}")
        configs[name] = replace(config, threads=config.threads or 1)
    return configs


def _axes(node: yaml.Node, path: Path, parents: tuple[str, ...]) -> list[list[list[Setting]]]:
    """For each key of the grid, the settings that each of its values stands for."""
    if not parents or isinstance(node, yaml.MappingNode):
        inner = entries(node, path).items()
        return [axis for key, value in inner for axis in _axes(value, path, (*parents, key))]
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise InputError(f"{place_of(node, path)}: a key of the grid needs a list, as in [0, 1, 2]")
    return [[list(node_settings(value, path, parents)) for value in node.value]]


def _folder_name(parts: list[str]) -> str:
    """Never a path. A name that had to change gets a hash, which keeps it apart from others."""
    name = "_".join(filter(None, parts)) or "run"
    safe = re.sub(r"[^\w.=+-]|^[.-]", "_", name, flags=re.ASCII)[:100]
    if safe == name != "jobs":
        return name
    return f"{safe}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
