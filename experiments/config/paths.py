"""The paths in a config, which start at the folder of the file that gives them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clustercoref.corpora import CORPORA
from clustercoref.errors import InputError, warn
from clustercoref.experiments.config.schema import TO_BE_GIVEN
from clustercoref.experiments.config.settings import PATH_KEYS, Setting
from clustercoref.experiments.migrations import RETIRED_MODELS
from clustercoref.experiments.runs.names import BUNDLED

_MODEL_NAMES = (*BUNDLED, *RETIRED_MODELS, TO_BE_GIVEN)


def absolute(key: str, value: str | Sequence[str] | None) -> Any:
    """Of one path or of a list, in which the name of a corpus is no path."""
    if not value:
        return None
    if not isinstance(value, str):
        return tuple(item if item in CORPORA else absolute(key, item) for item in value)
    return value if _is_a_name(key, value, Path()) else str(Path(value).expanduser().resolve())


def _is_a_name(key: str, value: object, folder: Path) -> bool:
    """Standing alone, a corpus's name gives way to a file or a folder that has it."""
    if key.startswith("data.") and isinstance(value, str) and value in CORPORA:
        return not (folder / value).exists()
    return key == "start_from" and value in _MODEL_NAMES


def anchored(settings: Sequence[Setting]) -> list[Setting]:
    """The same settings, with the paths that files give made absolute."""
    last = {setting.key: setting for setting in settings}
    for setting in last.values():
        _check_form(setting)
    return [_anchored(s) if s.key in PATH_KEYS and last[s.key] is s else s for s in settings]


def _check_form(setting: Setting) -> None:
    """The parser would make a path of anything."""
    key, value, place = setting
    items = value if key == "data.train" and isinstance(value, list | tuple) else [value]
    nested = any(isinstance(item, list | tuple | dict) for item in items)
    has_a_gap = items is value and None in items
    if key.rpartition(".")[0] in PATH_KEYS or (key in PATH_KEYS and (nested or has_a_gap)):
        raise InputError(
            f"{place or 'config'}: {key} cannot be {value!r}; data.train takes a path or a list of "
            "paths, and the other keys take one path"
        )


def _anchored(setting: Setting) -> Setting:
    value, file = setting.value, setting.file
    if not file or value in (None, "null", "") or _is_a_name(setting.key, value, file.parent):
        return setting
    if isinstance(value, list):
        value = [name if name in CORPORA else _find(name, file.parent, setting) for name in value]
        return setting._replace(value=value)
    return setting._replace(value=_find(str(value), file.parent, setting))


def _find(name: str, folder: Path, setting: Setting) -> str:
    """The current folder is tried too, as a path in a flag would be."""
    path = Path(name).expanduser()
    beside, here = (folder / path).resolve(), path.resolve()
    if beside == here or not here.exists():
        return str(beside)
    subject = f"{setting.place}: {setting.key}"
    if beside.exists():
        raise InputError(
            f"{subject} could be {beside}, from this file's folder, or {here}, from the current "
            "folder; write the whole path"
        )
    warn(f"{subject}: there is no {beside}, so {here} is used, from the current folder")
    return str(here)
