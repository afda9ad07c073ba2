"""Checks that keep a slip in an output's name from costing the user a file."""

from collections.abc import Iterable
from pathlib import Path

from clustercoref.envs import read_trajectory
from clustercoref.errors import InputError, warn
from clustercoref.files import PathLike
from clustercoref.formats import format_of


def check_documents_output(output: Path, sources: Iterable[PathLike | None]) -> None:
    format_of(output)
    path = output.expanduser().resolve()
    if path.is_dir():
        raise InputError(f"{output} is a folder; name a file")
    for source in filter(None, sources):
        if path.is_relative_to(Path(source).expanduser().resolve()):
            if path.exists():
                raise InputError(f"{output}: the output would replace the input, or gold data")
            warn(f"from now on, {output} will be read as part of {source}")


def check_trajectory_output(output: Path) -> None:
    if output.expanduser().exists():
        try:
            read_trajectory(output)
        except InputError:
            raise InputError(f"{output} exists and is no trajectory; choose another name") from None
