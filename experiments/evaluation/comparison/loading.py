"""Finding the runs to compare, and each one's policy and documents."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Protocol

from clustercoref.agents import BatchPolicy
from clustercoref.document import Document
from clustercoref.errors import InputError, warn
from clustercoref.experiments.config.classes import FROM_PYTHON
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.models import load_policy
from clustercoref.experiments.runs.training import TrainedRun
from clustercoref.experiments.sweeps.trials import TRIALS_FILE
from clustercoref.files import PathLike


class HasFolder(Protocol):
    @property
    def folder(self) -> PathLike: ...


Given = PathLike | HasFolder


def best_policy(run: Run, given: Given, device: str, allow: Collection[str]) -> BatchPolicy:
    """`given` is the argument through which the run was found."""
    is_object = FROM_PYTHON in run.config.policy
    into = given.policy if is_object and isinstance(given, TrainedRun) else None
    return load_policy(run.folder, device=device, allow=allow, into=into)


def own_documents(run: Run, given: Given, split: str) -> list[Document]:
    in_memory = given._data if isinstance(given, TrainedRun) else {}
    return list(in_memory.get(split) or run.config.data.load(split))


def find_runs(arguments: Given | Iterable[Given]) -> dict[Run, Given]:
    """The finished runs in and below the folders, each once, with the argument that led to it."""
    several = isinstance(arguments, Iterable) and not _is_given(arguments)
    listed: Any = arguments if several else [arguments]
    found: dict[Path, tuple[Run, Given]] = {}
    for given in listed:
        if not _is_given(given):
            raise InputError(f"expected a run or a folder, not {type(given).__name__}")
        folder = Path(getattr(given, "folder", given)).expanduser()
        if not (inside := _run_folders(folder)):
            raise InputError(f"{folder}: no run folder here")
        found |= {path.resolve(): (Run(path), given) for path in inside}
    finished = {run: given for run, given in found.values() if run.finished()}
    for run, _ in found.values():
        if run not in finished:
            warn(f"{run.folder} is not finished, and is left out")
    if not finished:
        raise InputError("there is no finished run to compare")
    return finished


def _is_given(argument: object) -> bool:
    return isinstance(argument, str | os.PathLike) or hasattr(argument, "folder")


def _run_folders(folder: Path) -> list[Path]:
    """A search's trials count only where their own folder is the one given."""
    folders = [record.parent for record in sorted(folder.rglob("run.json"))]
    return [f for f in folders if folder in (f, f.parent) or not (f.parent / TRIALS_FILE).exists()]
