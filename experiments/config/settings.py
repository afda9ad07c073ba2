"""Presets, YAML files and flags as one list of keys and values, each with its place."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from clustercoref.errors import InputError, located, unknown
from clustercoref.experiments.migrations import FORMAT_1_PRESETS, FORMAT_1_SETTINGS
from clustercoref.files import PathLike, read_text

_PRESETS = Path(__file__).parent / "presets"
_DEEPEST, _MOST_VALUES = 32, 10_000
PATH_KEYS = ("data.train", "data.dev", "data.test", "init", "start_from")
_TEXT_KEYS = ("label", "data.language", *PATH_KEYS)
# As the other commands spell them.
_FLAG_ALIASES = {"format": "data.format", "language": "data.language"}
_SWITCHES = ("allow_seen",)  # which need no value, as in the other commands
_NOT_DECIMAL = re.compile(r"[-+]?(0+[1-7][0-7]+|\d+(:\d+)+(\.\d*)?)")  # base 8, or base 60


class Setting(NamedTuple):
    key: str  # dotted, without "init_args" and "class_path"
    value: Any
    place: str = ""  # "file:line"

    @property
    def file(self) -> Path | None:
        return Path(self.place.rpartition(":")[0]) if self.place else None


def is_of_a_preset(setting: Setting) -> bool:
    return bool(setting.file and setting.file.parent == _PRESETS)


def with_format_1_presets(settings: Iterable[Setting]) -> Iterator[Setting]:
    """A preset that has changed gives what it gave when a run or a sweep was started from it."""
    for file, own in groupby(settings, lambda setting: setting.file):
        if file and file.parent == _PRESETS and file.stem in FORMAT_1_PRESETS:
            yield from (Setting(*item, f"{file}:1") for item in FORMAT_1_PRESETS[file.stem].items())
        else:
            yield from own


def presets() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.yaml"))


def read_settings(config: PathLike, within: tuple[Path, ...] = ()) -> list[Setting]:
    """The settings of a preset or a YAML file, after those of the one that it names as `base`."""
    path = _PRESETS / f"{config}.yaml" if config in presets() else Path(config).expanduser()
    if not path.suffix and not path.exists():
        raise unknown("preset", config, presets())
    if path.resolve() in within:
        raise InputError(f"{path} is its own base")
    settings = each_once(node_settings(read_yaml(path), path))
    if is_of_a_run(path):  # it stands alone: a base would bring in classes that no one has checked
        return [*mapping_settings(FORMAT_1_SETTINGS), *settings]
    return with_base(settings, path, within)


def each_once(settings: Iterable[Setting]) -> list[Setting]:
    """YAML's own keys can differ, as `data.fold` does from `fold` under `data`."""
    found: dict[str, Setting] = {}
    for setting in settings:
        if setting.key in found:
            place = setting.place or "overrides"
            raise InputError(f"{place}: the key {setting.key!r} is given twice")
        found[setting.key] = setting
    return list(found.values())


def is_of_a_run(config: Path) -> bool:
    return config.name == "config.yaml" and config.with_name("run.json").exists()


def plain_value(node: yaml.Node) -> Any:
    return yaml.SafeLoader("").construct_document(node)


def with_base(settings: list[Setting], path: Path, within: tuple[Path, ...] = ()) -> list[Setting]:
    """Put the settings of the last `base`, a preset or a file beside `path`, before the others."""
    for key, base, place in reversed(settings):
        if key == "base":
            if base is None:
                raise InputError(f"{place}: base needs a value")
            file = Path(str(base))
            config = path.parent / file.expanduser() if file.suffix else str(base)
            with located(place):
                start = read_settings(config, (*within, path.resolve()))
            return start + [setting for setting in settings if setting.key != "base"]
    return settings


def read_yaml(path: Path) -> yaml.MappingNode:
    """As nodes, which know their lines."""
    text = read_text(path, max_megabytes=1)
    try:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
        _check_size(root, path)
        yaml.safe_load(text)  # finds what composing alone lets through, such as an unknown tag
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = _hidden_space(text, line) or error.problem
        raise InputError(f"{path}:{line}: not valid YAML: {cause}") from None
    except RecursionError:
        raise InputError(f"{path}: keys nest more than {_DEEPEST} deep") from None
    except (yaml.YAMLError, ValueError):
        raise InputError(f"{path}: not valid YAML") from None
    if root is None:
        raise InputError(f"{path}: the file is empty")
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{place_of(root, path)}: expected 'key: value' lines")
    return root


def _hidden_space(text: str, line: int) -> str | None:
    """What looks like a space up to this line, and is none to YAML."""
    for number, content in enumerate(text.split("\n")[:line], start=1):
        if found := re.search(r"(^|:) *([^\S ])", content.partition("#")[0]):
            kind = "a tab" if found[2] == "\t" else f"the special space U+{ord(found[2]):04X}"
            return f"line {number} has {kind}; type plain spaces there"
    return None


def _check_size(root: yaml.Node | None, path: Path) -> None:
    """Aliases let a few lines stand for billions of values, or for a loop."""
    waiting = [(root, 0)]
    for _ in range(_MOST_VALUES):
        if not waiting:
            return
        node, depth = waiting.pop()
        if node and depth > _DEEPEST:
            raise InputError(f"{place_of(node, path)}: keys nest more than {_DEEPEST} deep")
        if isinstance(node, yaml.MappingNode):
            waiting += [(part, depth + 1) for entry in node.value for part in entry]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
    raise InputError(f"{path}: more than the limit of {_MOST_VALUES:,} keys and values")


def place_of(node: yaml.Node, path: Path) -> str:
    return f"{path}:{node.start_mark.line + 1}"


def entries(node: yaml.Node, path: Path) -> dict[str, yaml.Node]:
    """A mapping's values by key. An empty value counts as an empty mapping."""
    if node.value and not isinstance(node, yaml.MappingNode):
        raise InputError(f"{place_of(node, path)}: expected 'key: value' lines")
    found = {}
    for key, value in node.value:
        if key.value == "<<":
            raise InputError(f"{place_of(key, path)}: merge keys (<<) are not read; use `base`")
        if key.value in found:
            raise InputError(f"{place_of(key, path)}: the key {key.value!r} is given twice")
        found[key.value] = value
    return found


def node_settings(node: yaml.Node, path: Path, parents: tuple[str, ...] = ()) -> Iterator[Setting]:
    if parents and not isinstance(node, yaml.MappingNode):
        key = _short(".".join(parents))
        yield Setting(key, _value(node, path, key), place_of(node, path))
        return
    # A class comes before its arguments, whatever their order in the file.
    for name, value in sorted(entries(node, path).items(), key=lambda e: e[0] != "class_path"):
        yield from node_settings(value, path, (*parents, name))


def _value(node: yaml.Node, path: Path, key: str) -> Any:
    """YAML alone would read the label `no` as false, the folder 1.10 as 1.1, and 010 as 8."""
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, path, key) for item in node.value]
    if isinstance(node, yaml.MappingNode):  # in a list
        return {name: _value(item, path, name) for name, item in entries(node, path).items()}
    value = plain_value(node)
    if value is None:
        return value
    if key in _TEXT_KEYS:
        return node.value
    if value != node.value and _NOT_DECIMAL.fullmatch(node.value):
        raise InputError(
            f"{place_of(node, path)}: YAML reads {node.value} as {value}; write a number without "
            "leading zeros or colons, and text in quotes"
        )
    return value


def flag_settings(arguments: Sequence[str]) -> list[Setting]:
    """From `--key value` and `--key=value`."""
    settings, rest = [], deque(arguments)
    while rest:
        if not (argument := rest.popleft()).startswith("--"):
            raise InputError(f"expected a flag such as --seed, not {argument!r}")
        typed, equals, value = argument[2:].partition("=")
        key = _short(typed).replace("-", "_")
        if not equals:
            if rest and not rest[0].startswith("--"):
                value = rest.popleft()
            elif key in _SWITCHES:
                value = "true"
            else:
                raise InputError(f"--{typed} needs a value")
        settings.append(Setting(_FLAG_ALIASES.get(key, key), value))
    return settings


def mapping_settings(values: Mapping[str, Any]) -> list[Setting]:
    return each_once(_dotted(values))


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Nested values under the dotted keys that flags use."""
    return {key: value for key, value, _ in _dotted(values)}


def _dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[Setting]:
    for name, value in sorted(values.items(), key=lambda item: item[0] != "class_path"):
        key = f"{prefix}.{name}" if prefix else name
        if isinstance(value, Mapping):
            yield from _dotted(value, key)
        else:
            yield Setting(_short(key), value)


def _short(key: str) -> str:
    return ".".join(part for part in key.split(".") if part not in ("init_args", "class_path"))
