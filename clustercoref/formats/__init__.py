"""Reading and writing documents. A file's extension names its format, unless the caller does."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from clustercoref.document import Document
from clustercoref.errors import InputError, located, unknown, warn
from clustercoref.files import PathLike, read_text, with_plain_line_ends, write_text
from clustercoref.formats import brackets, conll, conllu, conllu_writer, jsonlines
from clustercoref.formats.folders import visible_files, without_automatic_twins
from clustercoref.formats.words_only import beyond_words, words_only
from clustercoref.names import genre_in

__all__ = ["parse_brackets", "read_documents", "write_documents"]

Reader = Callable[[str, Path], Iterator[Document]]
Writer = Callable[[Sequence[Document]], str]


class Format(NamedTuple):
    endings: tuple[str, ...]
    read: Reader
    write: Writer | None = None
    lacks: tuple[str, ...] = ()  # the fields of a document that it cannot hold
    genre_in: Callable[[str], str | None] = lambda document_id: None
    read_response: Reader | None = None  # where one file can hold both gold and a system's clusters


def _each(write: Callable[[Document], str]) -> Writer:
    return lambda documents: "".join(map(write, documents))


def _read_sacr(text: str, path: Path) -> Iterator[Document]:
    from clustercoref.formats import sacr  # its tokeniser would slow the start of every command

    return sacr.read(text, path)


FORMATS = {
    "conll": Format(
        (".conll", "_conll", ".key", ".response"),
        conll.read,
        _each(conll.write),
        lacks=("dependencies", "genre"),
        genre_in=genre_in,
    ),
    "conllu": Format((".conllu",), conllu.read, conllu_writer.write, lacks=("parses",)),
    "jsonl": Format(
        (".jsonl", ".jsonlines"),
        jsonlines.read,
        _each(jsonlines.write),
        read_response=partial(jsonlines.read, response=True),
    ),
    "brackets": Format(
        (".brackets",),
        brackets.read,
        _each(brackets.write),
        lacks=("tags", "parses", "dependencies", "genre"),
    ),
    "sacr": Format((".sacr",), _read_sacr),
}
_ENDINGS = tuple(ending for format in FORMATS.values() for ending in format.endings)
_NAME_IT = (
    f"name its format ({', '.join(FORMATS)}) with --format, or with data.format in a config "
    "and format= in Python"
)


def is_corpus_file(path: Path) -> bool:
    return path.name.lower().endswith(_ENDINGS)


def _format_of(path: Path, name: str | None = None) -> Format:
    if name is not None:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
        return FORMATS[name]
    for format in FORMATS.values():
        if path.name.lower().endswith(format.endings):
            return format
    raise InputError(
        f"{path}: unknown format, since the name ends in none of {', '.join(_ENDINGS)}; {_NAME_IT}"
    )


def read_documents(
    path: PathLike, format: str | None = None, *, response: bool = False
) -> list[Document]:
    """Read a file, or every file of a known format in a folder and its subfolders.

    Args:
        format: Such as "conll", whatever a file's name says. A folder then gives all its files but
            those whose extension names another format.
        response: Take a system's `predicted_clusters`, where JSON Lines has them beside the gold.
    """
    documents = []
    files: dict[str, Path] = {}
    for file in _files(Path(path).expanduser(), format):
        if "\ufeff" in (text := read_text(file)):  # joined files keep their byte order marks
            text = text.replace("\n\ufeff", "\n")
        kind = _format_of(file, format)
        found = list(((response and kind.read_response) or kind.read)(text, file))
        if not found:
            raise InputError(f"{file}: the file is empty: it holds no document")
        for document in found:
            if document.id in files:
                first = "" if files[document.id] == file else f" (first in {files[document.id]})"
                raise InputError(f"{file}: the document name {document.id!r} is used twice{first}")
            files[document.id] = file
        documents += found
    return documents


def _files(path: Path, format: str | None) -> list[Path]:
    def fits(file: Path) -> bool:
        if is_corpus_file(file):
            return _format_of(file) is _format_of(file, format)
        return format is not None

    if not path.is_dir():
        return [path]
    if files := list(filter(fits, visible_files(path))):
        return without_automatic_twins(files, path)
    if format:
        raise InputError(f"{path}: this folder holds no {format} file")
    raise InputError(f"{path}: no file in this folder ends in {', '.join(_ENDINGS)}; {_NAME_IT}")


def output_format(path: Path, name: str | None = None) -> Format:
    if (name or is_corpus_file(path)) and (format := _format_of(path, name)).write:
        return format
    endings = [ending for format in FORMATS.values() if format.write for ending in format.endings]
    raise InputError(f"{path}: unknown format to write; the name must end in {', '.join(endings)}")


def write_documents(
    documents: Iterable[Document], path: PathLike, format: str | None = None, *, lossy: bool = False
) -> None:
    """Write one file. It is replaced only if every document could be written.

    Args:
        lossy: Write a format other than CoNLL-U even if labels are lost, which only that can hold.
    """
    path, documents = Path(path).expanduser(), list(documents)
    kind = output_format(path, format)
    assert kind.write
    if kind is not FORMATS["conllu"]:
        if not lossy and (lost := sum(map(beyond_words, documents), Counter())):
            raise InputError(
                f"{path}: this format cannot hold the {_listed(lost)}. Write .conllu; `convert "
                "--lossy` (lossy=True in Python) then gives another format without them"
            )
        documents = list(map(words_only, documents))
    with located(path):
        text = kind.write(documents)
        if "\0" in text:
            raise InputError("this format cannot hold a NUL character; use .jsonl")
    write_text(path, text)
    for field in kind.lacks:
        values = ((getattr(document, field), document.id) for document in documents)
        if count := sum(bool(v) and v != kind.genre_in(name) for v, name in values):
            warn(f"{path}: this format has no place for the {field} of {count} document(s)")


def warn_of_unread(path: Path, format: str | None, written: Format) -> None:
    """Count what a conversion leaves out, beyond the fields of the documents."""
    unread: Counter[str] = Counter()
    for file in _files(path.expanduser(), format):
        if _format_of(file, format) is FORMATS["conllu"] is not written:
            unread += conllu.unread(read_text(file))
    if unread:
        warn(f"{path}: left out: {_listed(unread)}")


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in counts.items())


def parse_brackets(text: str) -> Document:
    """Make one document from text such as `"[Ann]1 lost [her]1 keys ."`."""
    documents = list(brackets.read(with_plain_line_ends(text), Path("text")))
    if len(documents) != 1:
        raise InputError(f"expected one document, found {len(documents)}")
    return documents[0]
