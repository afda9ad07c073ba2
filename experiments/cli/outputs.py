"""Checks that keep a slip with an output from costing the user a file or a right score."""

from collections.abc import Iterable
from pathlib import Path

from clustercoref.document import Document
from clustercoref.envs import read_trajectory
from clustercoref.errors import InputError, warn
from clustercoref.files import PathLike
from clustercoref.formats import FORMATS, output_format
from clustercoref.formats.folders import visible_files
from clustercoref.metrics.matching import warn_of_unstated_heads


def check_documents_output(
    output: Path, sources: Iterable[PathLike | None], format: str | None = None
) -> None:
    output_format(output, format)
    path = output.expanduser().resolve()
    if path.is_dir():
        raise InputError(f"{output} is a folder; name a file")
    for source in filter(None, sources):
        if _is_part_of(path, Path(source).expanduser()):
            if path.exists():
                raise InputError(f"{output}: the output would replace the input, or gold data")
            warn(f"from now on, {output} will be read as part of {source}")


def check_key_of_output(output: Path | None, key: Iterable[Document]) -> None:
    """An output in CoNLL-U is likely to go to the CorefUD scorer, with the input as its key."""
    if output and output_format(output) is FORMATS["conllu"]:
        warn_of_unstated_heads(key)


def _is_part_of(path: Path, source: Path) -> bool:
    linked = map(Path.resolve, visible_files(source)) if path.exists() and source.is_dir() else ()
    return path.is_relative_to(source.resolve()) or path in linked


def check_trajectory_output(output: Path) -> None:
    if output.expanduser().exists():
        try:
            read_trajectory(output)
        except InputError:
            raise InputError(f"{output} exists and is no trajectory; choose another name") from None
