"""The files that a corpus folder stands for."""

from collections.abc import Iterator
from pathlib import Path

from clustercoref.errors import InputError, warn


def visible_files(folder: Path) -> list[Path]:
    """In it and below it, through links too. Hidden ones, such as editors' copies, are left out."""
    return sorted(_walk(folder, set()))


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # a link leads back up, or to a folder that was read
        return
    seen.add(folder.resolve())
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    for entry in entries:
        yield from _walk(entry, seen) if entry.is_dir() else [entry]


def without_automatic_twins(files: list[Path], folder: Path) -> list[Path]:
    """OntoNotes has each document twice: with gold parses, and with automatic ones."""
    names = set(map(str, files))
    twins = {
        file
        for file in files
        if file.name.endswith("_auto_conll")
        and f"{str(file).removesuffix('auto_conll')}gold_conll" in names
    }
    if twins:
        warn(f"{folder}: {len(twins)} *_auto_conll file(s) are passed over for their *_gold_conll")
    return [file for file in files if file not in twins]
