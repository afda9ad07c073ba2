"""The flag `--format`, which every command that reads a corpus has."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from clustercoref.files import PathLike
from clustercoref.formats import FORMATS, is_corpus_file
from clustercoref.formats.folders import visible_files

# `train` and `sweep` read it among the config keys, so that the later of its two spellings holds.
FORMAT_AS_A_KEY = (
    f"--format NAME ({', '.join(FORMATS)}) is the config key data.format: the format of corpus "
    "files whose extension does not say."
)


def add_format_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=FORMATS, help="of corpus files whose extension does not say"
    )


def formats_among(paths: Sequence[PathLike], name: str | None) -> list[str | None]:
    """For each path, the format to pass on. If all extensions say one, the flag overrules them."""
    if not name:
        return [None] * len(paths)
    says = [_says_its_format(Path(path).expanduser()) for path in paths]
    return [None if said and not all(says) else name for said in says]


def _says_its_format(path: Path) -> bool:
    return any(map(is_corpus_file, visible_files(path) if path.is_dir() else [path]))
