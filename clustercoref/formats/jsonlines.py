"""JSON Lines as the field's tools write it: a document per line, with inclusive span ends."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clustercoref.document import TOKEN_COLUMNS, Document, Span
from clustercoref.errors import InputError, located, warn
from clustercoref.formats.draft import Draft
from clustercoref.formats.word_pieces import in_words
from clustercoref.names import genre_in

_GOLD, _PREDICTED = "clusters", "predicted_clusters"
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")


def read(text: str, path: Path, response: bool = False) -> Iterator[Document]:
    """A system's output often repeats the gold, so a `response` is read from its predictions."""
    first = None  # the key that the first document's clusters came from
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            place = f"{path}:{number}"
            with located(place):
                record = _record(line)
                key = _PREDICTED if response and _PREDICTED in record else _GOLD
                if key != (first := first or key):
                    raise InputError(f"only some documents of this response have {_PREDICTED!r}")
                draft = _draft(record, key, place)
            if _PREDICTED in record and not response:
                warn(f"{path}: {_PREDICTED!r} is passed over, except in the response of `score`")
            yield draft.finish()


def read_line(line: str, place: str, needs_gold: bool) -> Document | tuple[str | None, str]:
    """A document, or else the name and the `text` of a raw one, which only `predict` takes."""
    with located(place):
        record = _record(line)
        if "sentences" not in record and not needs_gold:
            return _raw_text(record)
        draft = _draft(record if needs_gold else {_GOLD: [], **record}, _GOLD, place)
    return draft.finish()


def _raw_text(record: dict[str, Any]) -> tuple[str | None, str]:
    name, text = record.get("doc_key"), record.get("text")
    if not isinstance(text, str):
        raise InputError("expected a string under 'text', or else 'doc_key' and 'sentences'")
    if name is not None and type(name) not in (str, int):
        raise InputError("'doc_key' must be a string")
    if _NO_CHARACTER.search(text):
        raise InputError("'text' holds a NUL or half of a surrogate pair")
    return None if name is None else str(name), text


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_float=_number)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large a value")
        raise InputError(f"not JSON ({cause}); each line must be one whole document") from None
    if not isinstance(record, dict):
        raise InputError("expected an object with doc_key, sentences and clusters")
    return record


def _number(text: str) -> float:
    """Data frames write 3 as 3.0."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _draft(record: dict[str, Any], clusters: str, place: str) -> Draft:
    for key in ("doc_key", "sentences", clusters):
        if key not in record:
            hint = "; write [] for a text without gold" if key == _GOLD else ""
            raise InputError(f"the key {key!r} is missing{hint}")
    if type(record["doc_key"]) not in (str, int):
        raise InputError("'doc_key' must be a string")
    if not isinstance(record.get("genre") or "", str):
        raise InputError("'genre' must be a string")
    name = str(record["doc_key"])
    draft = Draft(name, place, genre=record.get("genre", genre_in(name)))
    sentences = _nested(record, "sentences", str, "strings")
    for sentence in sentences:
        draft.tokens += sentence
        draft.end_sentence()
    for key in TOKEN_COLUMNS:
        if record.get(key):
            rows = _nested(record, key, str, "strings")
            if list(map(len, rows)) != list(map(len, sentences)):
                raise InputError(f"{key!r} must have one entry for each token of each sentence")
            setattr(draft, key, ["" if cell == "-" else cell for row in rows for cell in row])
    for label, cluster in enumerate(_nested(record, clusters, list, "[first, last] pairs")):
        draft.entities[label] = [_span(pair, len(draft.tokens)) for pair in cluster]
    return in_words(draft, record) if record.get("subtoken_map") else draft


def _nested(record: dict[str, Any], key: str, kind: type, items: str) -> list[list[Any]]:
    rows = record[key]
    if not isinstance(rows, list) or not all(
        isinstance(row, list) and all(isinstance(item, kind) for item in row) for row in rows
    ):
        raise InputError(f"{key!r} must be a list of lists of {items}")
    return rows


def _span(pair: list[Any], length: int) -> Span:
    if len(pair) != 2 or any(type(offset) is not int for offset in pair):
        raise InputError(f"the span {pair} is not a pair of whole numbers")
    first, last = pair
    if not 0 <= first <= last < length:
        raise InputError(
            f"the span {pair} is out of range for {length} tokens (ends are inclusive)"
        )
    return Span(first, last + 1)


def write(document: Document) -> str:
    record = {
        "doc_key": document.id,
        "sentences": [document.tokens[start:end] for start, end in document.sentences],
        "clusters": [[(start, end - 1) for start, end in spans] for spans in document.clusters],
    }
    for key in TOKEN_COLUMNS:
        if column := getattr(document, key):
            record[key] = [column[start:end] for start, end in document.sentences]
    if document.genre or genre_in(document.id):
        record["genre"] = document.genre or ""
    return json.dumps(record, ensure_ascii=False) + "\n"
