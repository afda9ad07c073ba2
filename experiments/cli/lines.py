"""A JSON Lines file as an input of `predict`, which never holds more than a line of it."""

from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from pathlib import Path

from clustercoref.agents.resolving.language import Reader
from clustercoref.document import Document
from clustercoref.errors import InputError, located
from clustercoref.formats.jsonlines import read_line
from clustercoref.formats.text import Tokenised, check_length, most_characters, plain


class Lines:
    """It is read twice. The first time checks and counts, so that a bad line is refused at once."""

    def __init__(self, path: Path, reader: Reader, needs_gold: bool) -> None:
        self._path, self._reader, self._needs_gold = path, reader, needs_gold
        self._piped = path.read_bytes() if path.is_fifo() else None  # which can be read only once
        self._count = sum(1 for _ in self._records())
        if not self._count:
            raise InputError(f"{path}: the file is empty: it holds no document")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Tokenised]:
        for place, name, text in self._records():
            if isinstance(text, Document):
                yield self._reader.document(text)
                continue
            with located(place):
                source = self._reader.text(text, name)
            yield source

    def names(self) -> Iterator[str]:
        return (name for _, name, _ in self._records())

    def _records(self) -> Iterator[tuple[str, str, Document | str]]:
        """Each one's place, name, and document or raw text."""
        for number, line in self._lines():
            record = read_line(line, place := f"{self._path}:{number}", self._needs_gold)
            with located(place):
                if isinstance(record, Document):
                    check_length(len(record.tokens), self._reader.max_tokens)
                else:
                    check_length(len(record[1]) // most_characters(1), self._reader.max_tokens)
            if isinstance(record, Document):
                yield place, record.id, record
            else:
                yield place, plain(record[0] or f"{self._path.stem}-{number}"), record[1]

    def _lines(self) -> Iterator[tuple[int, str]]:
        try:
            stream = self._path.open("rb") if self._piped is None else BytesIO(self._piped)
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from None
        with TextIOWrapper(stream, "latin-1") as lines:  # so that a bad byte's line is known
            for number, raw in enumerate(lines, start=1):
                try:
                    line = raw.encode("latin-1").decode("utf-8-sig")
                except UnicodeDecodeError:
                    raise InputError(
                        f"{self._path}:{number}: not UTF-8 text; save the file as UTF-8"
                    ) from None
                if line.strip():
                    yield number, line
