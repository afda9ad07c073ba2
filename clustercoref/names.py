"""What a document's name says, by the conventions that came with OntoNotes."""

import re

_GENRE = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)(?:/|(?:_\d+)?$)")
_WITH_PART = re.compile(r"(.+)#([1-9]\d{0,8})")


def genre_in(document_id: str) -> str | None:
    """OntoNotes names a document by its path, whose first folder is the genre."""
    match = _GENRE.match(document_id)
    return match and match[1]


def with_part(name: str, part: int) -> str:
    return f"{name}#{part}" if part else name


def name_and_part(document_id: str) -> tuple[str, int]:
    match = _WITH_PART.fullmatch(document_id)
    return (match[1], int(match[2])) if match else (document_id, 0)


def as_doc_key(document_id: str) -> str:
    """As the scripts that turn CoNLL into JSON Lines name it."""
    name, part = name_and_part(document_id)
    return f"{name}_{part}"
