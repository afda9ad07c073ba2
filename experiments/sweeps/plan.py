"""A sweep file is a config file with `variants`, a `grid` and a `search`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from difflib import get_close_matches
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from clustercoref.errors import InputError, located, unknown, warn
from clustercoref.experiments.config.settings import (
    Setting,
    each_once,
    entries,
    flatten,
    node_settings,
    place_of,
    plain_value,
    read_yaml,
)
from clustercoref.experiments.sweeps.recipe import Recipe
from clustercoref.experiments.sweeps.space import Dimension, read_space

MAX_RUNS = 1000
TRIALS_FOLDER = "trials"
_NOTHING = yaml.MappingNode("", [])
_SEARCH_OPTIONS = {"trials": 20, "prune_after": 1}


class Search(NamedTuple):
    """Trials vary the first recipe, and the best trial's settings then go into all of them."""

    recipes: list[Recipe]  # one system's seeds and folds
    space: list[Dimension]
    trials: int
    prune_after: int | None

    @property
    def name(self) -> str:
        return self.recipes[0].system

    def recipe(self, values: Mapping[str, Any], repeat: int = 0) -> Recipe:
        searched = [Setting(d.key, values[d.key], d.place) for d in self.space]
        return replace(self.recipes[repeat], searched=searched)

    def example(self, repeat: int = 0, values: Mapping[str, Any] | None = None) -> Recipe:
        """With each key's first value, where `values` has no other."""
        first = {dimension.key: dimension.values[0] for dimension in self.space}
        return self.recipe({**first, **(values or {})}, repeat)


class Plan(NamedTuple):
    runs: list[Recipe]  # those with nothing to search
    searches: list[Search]


def plan(
    path: Path, flags: Sequence[Setting] = (), allow: Collection[str] = (), format_1: bool = False
) -> Plan:
    """Every variant at every point of the grid."""
    top = entries(read_yaml(path), path)
    variants = entries(top.pop("variants", _NOTHING), path) or {"": _NOTHING}
    axes = _axes(top.pop("grid", _NOTHING), path, ())
    shared_space = _space(top.pop("search", _NOTHING), path)
    options = {key: top.pop(key) for key in _SEARCH_OPTIONS if key in top}
    trials, prune_after = (_count(key, options.get(key), path) for key in _SEARCH_OPTIONS)
    for key, node in top.items():
        if near := get_close_matches(key, ["search", *_SEARCH_OPTIONS], cutoff=0.8):
            with located(place_of(node, path)):
                raise unknown("key", key, near)
    shared = _settings(top, path)
    _check_size(len(variants) * prod(map(len, axes)), path)

    own, spaces = {}, {}
    for variant, node in variants.items():
        keys = entries(node, path)
        own_space = _space(keys.pop("search", _NOTHING), path)
        own[variant], spaces[variant] = _settings(keys, path), _merged(shared_space, own_space)
    recipes = [
        Recipe(
            path, shared, variant, own[variant], each_once(chain(*point)), flags, allow, format_1
        )
        for point, variant in product(product(*axes), variants)
    ]
    _check_names(recipes, path)

    runs, systems = [r for r in recipes if not spaces[r.variant]], defaultdict(list)
    for recipe in recipes:
        if spaces[recipe.variant]:
            systems[recipe.system].append(recipe)
    searches = [
        _checked(Search(repeats, spaces[repeats[0].variant], trials or 1, prune_after))
        for repeats in systems.values()
    ]
    if options and not searches:
        key, node = options.popitem()
        raise InputError(f"{place_of(node, path)}: {key} has no use without a search")
    if searches and any(recipe.name().lower() == TRIALS_FOLDER for recipe in runs):
        raise InputError(f"{path}: the folder {TRIALS_FOLDER} is the search's; rename that variant")
    _check_size(len(recipes) + sum(search.trials for search in searches), path)

    examples = [(recipe, "") for recipe in runs]
    for search in searches:
        ranges = repr([dimension._replace(place="") for dimension in search.space])
        examples += [(search.example(i), ranges) for i in range(len(search.recipes))]
    _check_distinct(examples, path)
    _warn_of_unused(shared, [recipe for recipe, _ in examples], flags)
    return Plan(runs, searches)


def _settings(keys: Mapping[str, yaml.Node], path: Path) -> list[Setting]:
    return each_once(chain(*(node_settings(node, path, (key,)) for key, node in keys.items())))


def _space(node: yaml.Node, path: Path) -> list[Dimension]:
    space = list(read_space(node, path))
    each_once(Setting(dimension.key, None, dimension.place) for dimension in space)
    return space


def _axes(node: yaml.Node, path: Path, parents: tuple[str, ...]) -> list[list[list[Setting]]]:
    """For each key of the grid, the settings that each of its values stands for."""
    if not parents or (isinstance(node, yaml.MappingNode) and node.value):
        inner = entries(node, path).items()
        return [axis for key, value in inner for axis in _axes(value, path, (*parents, key))]
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise InputError(f"{place_of(node, path)}: a key of the grid needs a list, as in [0, 1, 2]")
    return [[each_once(node_settings(value, path, parents)) for value in node.value]]


def _count(key: str, node: yaml.Node | None, path: Path) -> int | None:
    value = plain_value(node) if node else _SEARCH_OPTIONS[key]
    value = int(value) if isinstance(value, str) and value.isdecimal() else value
    optional = key == "prune_after"
    if node and not ((type(value) is int and value >= 1) or (value is None and optional)):
        allowed = "a whole number from 1" + (", or null" if optional else "")
        raise InputError(f"{place_of(node, path)}: {key} must be {allowed}, not {value!r}")
    return value


def _merged(shared: list[Dimension], own: list[Dimension]) -> list[Dimension]:
    """A variant's own range replaces the shared one. A class comes before its arguments."""
    kept = [dimension for dimension in shared if all(dimension.key != o.key for o in own)]
    return sorted([*kept, *own], key=lambda dimension: dimension.key.count("."))


def _checked(search: Search) -> Search:
    """Try each choice and each end. A range takes its key's type: whole numbers, or any."""
    space = []
    for dimension in search.space:
        key, place = dimension.key, dimension.place
        configs = [search.example(values={key: value}).config for value in dimension.values]
        if any(config in configs[:i] for i, config in enumerate(configs)):
            raise InputError(f"{place}: two values of {key} give the same run")
        if dimension.is_range:
            ends = [flatten(asdict(config))[key] for config in configs]
            if not all(type(end) in (int, float) for end in ends):
                raise InputError(f"{place}: {key} is not a number, so it needs a list of choices")
            dimension = dimension._replace(values=ends)
        space.append(dimension)
    trials = min(search.trials, prod(dimension.size for dimension in space))
    return search._replace(space=space, trials=int(trials))


def _check_size(runs: int, path: Path) -> None:
    if runs > MAX_RUNS:
        raise InputError(f"{path}: {runs} runs, and a sweep takes at most {MAX_RUNS}")


def _check_names(recipes: Iterable[Recipe], path: Path) -> None:
    first: dict[str, Recipe] = {}
    for recipe in recipes:
        if first.setdefault(recipe.name().lower(), recipe) is not recipe:
            raise InputError(f"{path}: two runs would both be named {recipe.name()}")


def _check_distinct(examples: Iterable[tuple[Recipe, str]], path: Path) -> None:
    first: dict[tuple[str, str], Recipe] = {}
    for recipe, ranges in examples:
        settings = repr(sorted(flatten(asdict(replace(recipe.config, label=None))).items()))
        if (twin := first.setdefault((settings, ranges), recipe)) is not recipe:
            raise InputError(
                f"{path}: {twin.name()} and {recipe.name()} would be the same run under two names; "
                "what sets them apart is overridden, or is the value that both have anyway"
            )


def _warn_of_unused(
    shared: Sequence[Setting], recipes: Sequence[Recipe], flags: Sequence[Setting]
) -> None:
    for index, (key, _, place) in enumerate(shared):
        meant = any(flag.key == key for flag in flags)
        if not meant and not any(recipe.uses_shared(index) for recipe in recipes):
            warn(f"{place}: {key} is overridden or dropped in every run")
