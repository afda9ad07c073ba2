"""Reading and writing documents. A file's extension names its format, unless the caller does."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clustercoref.document import Document
from clustercoref.errors import InputError, located, unknown, warn
from clustercoref.files import PathLike, read_text, write_text
from clustercoref.formats import brackets, conll, conllu, conllu_writer, jsonlines

__all__ = ["parse_brackets", "read_documents", "write_documents"]


class Format(NamedTuple):
    endings: tuple[str, ...]
    read: Callable[[str, Path], Iterator[Document]]
    write: Callable[[Sequence[Document]], str]
    lacks: tuple[str, ...] = ()  # the fields of a document that it cannot hold
    unread: Callable[[str], Counter[str]] = lambda text: Counter()
    genre_in: Callable[[str], str | None] = lambda document_id: None


def _each(write: Callable[[Document], str]) -> Callable[[Sequence[Document]], str]:
    return lambda documents: "".join(map(write, documents))


FORMATS = {
    "conll": Format(
        (".conll", "_conll", ".key", ".response"),
        conll.read,
        _each(conll.write),
        lacks=("dependencies", "genre"),
        genre_in=conll.genre_in,
    ),
    "conllu": Format((".conllu",), conllu.read, conllu_writer.write, ("parses",), conllu.unread),
    "jsonl": Format((".jsonl", ".jsonlines"), jsonlines.read, _each(jsonlines.write)),
    "brackets": Format(
        (".brackets",),
        brackets.read,
        _each(brackets.write),
        lacks=("tags", "parses", "dependencies", "genre"),
    ),
}
_ENDINGS = tuple(ending for format in FORMATS.values() for ending in format.endings)


def is_corpus_file(path: Path) -> bool:
    return path.name.lower().endswith(_ENDINGS)


def format_of(path: Path, name: str | None = None) -> Format:
    if name is not None:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
        return FORMATS[name]
    for format in FORMATS.values():
        if path.name.lower().endswith(format.endings):
            return format
    raise InputError(f"{path}: unknown format; the name must end in {', '.join(_ENDINGS)}")


def read_documents(path: PathLike, format: str | None = None) -> list[Document]:
    """Read a file, or every file of a known format in a folder and its subfolders.

    `format` names the format, such as "conll". A folder then gives all its files but those whose
    extension names another.
    """
    documents = []
    files: dict[str, Path] = {}
    for file in _files(Path(path).expanduser(), format):
        text = read_text(file).replace("\n\ufeff", "\n")  # joined files keep their byte order marks
        found = list(format_of(file, format).read(text, file))
        if not found:
            raise InputError(f"{file}: the file is empty: it holds no document")
        for document in found:
            if document.id in files:
                first = "" if files[document.id] == file else f" (first in {files[document.id]})"
                raise InputError(f"{file}: the document name {document.id!r} is used twice{first}")
            files[document.id] = file
        documents += found
    return documents


def _files(path: Path, format: str | None = None) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("[!.]*") if _fits(file, format) and file.is_file())
    if not files:
        raise InputError(f"{path}: no file in this folder ends in {', '.join(_ENDINGS)}")
    # OntoNotes has each document twice: with gold parses, and with automatic ones.
    names = set(map(str, files))
    twins = {
        f
        for f in files
        if f.name.endswith("_auto_conll")
        and f"{str(f).removesuffix('auto_conll')}gold_conll" in names
    }
    if twins:
        warn(f"{path}: {len(twins)} *_auto_conll file(s) are passed over for their *_gold_conll")
    return [file for file in files if file not in twins]


def _fits(file: Path, format: str | None) -> bool:
    if is_corpus_file(file):
        return format_of(file) is format_of(file, format)
    return format is not None


def write_documents(documents: Iterable[Document], path: PathLike) -> None:
    """Write one file. It is replaced only if every document could be written."""
    path = Path(path).expanduser()
    format, documents = format_of(path), list(documents)
    with located(path):
        text = format.write(documents)
    write_text(path, text)
    for field in format.lacks:
        values = ((getattr(document, field), document.id) for document in documents)
        if count := sum(bool(v) and v != format.genre_in(name) for v, name in values):
            warn(f"{path}: this format has no place for the {field} of {count} document(s)")


def warn_of_unread(path: PathLike) -> None:
    """Count what `read_documents` passed over in these files. Only a conversion loses by that."""
    files = _files(Path(path).expanduser())
    if unread := sum((format_of(file).unread(read_text(file)) for file in files), Counter()):
        warn(f"{path}: left out: {', '.join(f'{n} {what}' for what, n in unread.items())}")


def parse_brackets(text: str) -> Document:
    """Make one document from text such as `"[Ann]1 lost [her]1 keys ."`."""
    documents = list(brackets.read(text, Path("text")))
    if len(documents) != 1:
        raise InputError(f"expected one document, found {len(documents)}")
    return documents[0]
