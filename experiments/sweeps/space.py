"""What a sweep file's `search` says of each key: a range or a list of choices."""

from collections.abc import Iterator
from math import inf, isfinite
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from clustercoref.errors import InputError, located, unknown
from clustercoref.experiments.config.settings import entries, node_settings, plain_value

_RANGE_KEYS = ("low", "high", "log")
_NULL = "tag:yaml.org,2002:null"
# Another value of these would change the dev score's meaning or the luck, and not the system.
_NOT_SEARCHED = (
    *("seed", "base", "label", "data"),
    *("data.name", "data.fold", "data.dev", "data.test", "data.singletons"),
)


class Dimension(NamedTuple):
    key: str
    place: str
    values: list[Any]  # the choices, or the two ends of the range
    is_range: bool = False
    log: bool = False

    @property
    def whole(self) -> bool:
        return self.is_range and all(isinstance(end, int) for end in self.values)

    @property
    def size(self) -> float:
        if not self.is_range:
            return len(self.values)
        return self.values[1] - self.values[0] + 1 if self.whole else inf


def read_space(node: yaml.Node, path: Path, parents: tuple[str, ...] = ()) -> Iterator[Dimension]:
    inner = entries(node, path) if not parents or isinstance(node, yaml.MappingNode) else {}
    if not parents or (inner and not _is_range(inner)):
        for key, value in inner.items():
            yield from read_space(value, path, (*parents, key))
        return
    [(key, _, place)] = node_settings(yaml.ScalarNode(_NULL, "", node.start_mark), path, parents)
    with located(place):
        if key in _NOT_SEARCHED:
            raise InputError(f"{key} cannot be searched; put it in the grid or in variants")
        yield _range(key, place, inner) if inner else _choices(key, place, node, path, parents)


def _is_range(inner: dict[str, yaml.Node]) -> bool:
    return any(isinstance(value, yaml.ScalarNode) for value in inner.values())


def _choices(
    key: str, place: str, node: yaml.Node, path: Path, parents: tuple[str, ...]
) -> Dimension:
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise InputError(f"{key} needs choices, as in [16, 32], or a range: {{low: 16, high: 32}}")
    if any(isinstance(choice, yaml.MappingNode) for choice in node.value):
        raise InputError(f"a choice of {key} must be one value; a range goes without brackets")
    values = [
        value for choice in node.value for _, value, _ in node_settings(choice, path, parents)
    ]
    return Dimension(key, place, values)


def _range(key: str, place: str, inner: dict[str, yaml.Node]) -> Dimension:
    for name in inner:
        if name not in _RANGE_KEYS:
            raise unknown("key of a range", name, _RANGE_KEYS)
    if "low" not in inner or "high" not in inner:
        raise InputError(f"the range of {key} needs both low and high")
    low, high = _number(inner["low"]), _number(inner["high"])
    log = plain_value(inner["log"]) if "log" in inner else False
    if not isinstance(log, bool):
        raise InputError(f"log must be true or false, not {log!r}")
    if low >= high or (log and low <= 0):
        raise InputError(f"the range of {key} needs {'0 < ' if log else ''}low < high")
    return Dimension(key, place, [low, high], is_range=True, log=log)


def _number(node: yaml.Node) -> float:
    """From its text, since YAML takes 1e-4 for a word."""
    try:
        number = float(node.value)
    except (TypeError, ValueError):
        number = inf
    if not isfinite(number):
        raise InputError(f"an end of a range must be a number, not {plain_value(node)!r}")
    return int(number) if number.is_integer() else number
