"""The one rule for the files that commands write.

An output is never an input, and never joins a folder of gold. It replaces another file that can
hold labels only if the same command wrote that file, or with `--overwrite`.
"""

import hashlib
import os
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.files import PathLike, cache_folder, write_text
from clustercoref.formats import FORMATS, is_corpus_file, output_format
from clustercoref.formats.folders import visible_files
from clustercoref.metrics.matching import warn_of_unstated_heads

_PAGES_AND_PICTURES = (".html", ".graphml", ".png", ".svg", ".pdf")
_TRAJECTORIES = (".json",)
_PREDICTING_COMMANDS = ("predict", "evaluate")


def add_overwrite_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace a labelled file that this command did not write, but never an input",
    )


@dataclass(frozen=True)
class Outputs:
    """Call `check` before the work, so that a refusal is quick, and write within `writing`."""

    command: str
    inputs: list[PathLike]  # files and folders
    overwrite: bool = False

    def check(self, *outputs: Path | None) -> None:
        from clustercoref.corpora.sources import corpus_folders  # `score` does without them

        for output in filter(None, outputs):
            path = output.expanduser()
            if path.is_dir():
                raise InputError(f"{output} is a folder; name a file")
            for source in (*self.inputs, *corpus_folders()):
                _check_apart(path, Path(source).expanduser())
            replaceable = self.overwrite or _was_written_by(path, [self.command])
            if _may_hold_labels(path) and not replaceable:
                raise InputError(
                    f"{output} may hold labels that this command did not write; choose another "
                    "name, or add --overwrite"
                )

    @contextmanager
    def writing(self, output: Path) -> Iterator[Path]:
        path = output.expanduser()
        yield path
        with suppress(OSError):  # without a receipt, the next run only asks for --overwrite
            write_text(_receipt_file(path), _receipt(path, self.command))


def check_only_gold(sources: Iterable[PathLike]) -> None:
    """A command cannot know every gold folder, so its predictions are also caught on reading."""
    for folder in filter(Path.is_dir, (Path(source).expanduser() for source in sources)):
        files = list(filter(is_corpus_file, visible_files(folder)))
        predicted = [file for file in files if _was_written_by(file, _PREDICTING_COMMANDS)]
        if 0 < len(predicted) < len(files):
            raise InputError(f"{predicted[0]} holds predictions, not gold; move it out of {folder}")


def check_key_of_output(output: Path | None, key: Iterable[Document]) -> None:
    """An output in CoNLL-U is likely to go to the CorefUD scorer, with the input as its key."""
    if output and output_format(output) is FORMATS["conllu"]:
        warn_of_unstated_heads(key)
    elif output and any(document.empty_nodes for document in key):
        raise InputError(f"{output}: this format cannot hold the input's zeros; write .conllu")


def _check_apart(output: Path, source: Path) -> None:
    files = visible_files(source) if source.is_dir() else [source]
    is_corpus = output.suffix.lower() not in _PAGES_AND_PICTURES + _TRAJECTORIES
    read = files if is_corpus or not source.is_dir() else filter(is_corpus_file, files)
    if output.exists() and any(file.exists() and file.samefile(output) for file in read):
        raise InputError(f"{output}: the output would replace the input, or gold data")
    if is_corpus and source.is_dir():
        # A subfolder can be a link to somewhere else.
        folders = {source.resolve(), *(file.parent.resolve() for file in files)}
        if any(map(output.parent.resolve().is_relative_to, folders)):
            raise InputError(f"{output} would be read as gold data of {source}; write it elsewhere")


def _may_hold_labels(path: Path) -> bool:
    filled = path.exists() and path.stat().st_size > 0
    return filled and path.suffix.lower() not in _PAGES_AND_PICTURES


def _was_written_by(path: Path, commands: Iterable[str]) -> bool:
    """And is unchanged: a file that was corrected by hand is the user's."""
    try:
        stored = _receipt_file(path).read_text(encoding="utf-8")
        return any(stored == _receipt(path, command) for command in commands)
    except OSError:
        return False


def _receipt_file(path: Path) -> Path:
    """In the cache, since the corpus formats have no common place to name their writer."""
    return cache_folder() / "written" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _receipt(path: Path, command: str) -> str:
    with path.open("rb") as file:
        return f"{command!a} {hashlib.file_digest(file, 'sha256').hexdigest()}\n"
