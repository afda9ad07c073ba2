"""The paths in a config, which start at the folder of the file that gives them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clustercoref.corpora import CORPORA
from clustercoref.errors import InputError, warn
from clustercoref.experiments.config.settings import Setting

_PATH_KEYS = ("data.train", "data.dev", "data.test", "init")


def absolute(path: str | Sequence[str] | None) -> Any:
    """Of one path or of a list, in which the name of a corpus is no path."""
    if not path:
        return None
    if isinstance(path, str):
        return str(Path(path).expanduser().resolve())
    return tuple(item if item in CORPORA else absolute(item) for item in path)


def anchored(settings: Sequence[Setting]) -> list[Setting]:
    """The same settings, with the paths that files give made absolute."""
    found = list(settings)
    last = {setting.key: index for index, setting in enumerate(settings)}
    for index in (last[key] for key in _PATH_KEYS if key in last):
        setting = settings[index]
        if not setting.file or setting.value in (None, "null", ""):
            continue
        folder = setting.file.parent
        value: str | list[str]
        if isinstance(setting.value, list):
            names = map(str, setting.value)
            value = [name if name in CORPORA else _find(name, folder, setting) for name in names]
        else:
            value = _find(str(setting.value), folder, setting)
        found[index] = setting._replace(value=value)
    return found


def _find(name: str, folder: Path, setting: Setting) -> str:
    """The current folder is tried too, because older configs count on it."""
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
