"""JSON Lines in an encoder's word pieces, as the descendants of e2e-coref write it."""

import re
from typing import Any

from clustercoref.document import Span
from clustercoref.errors import InputError
from clustercoref.formats.draft import Draft

_SPECIAL = frozenset(["[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>"])
_MARK = re.compile("^(?:##(?=.)|[▁Ġ])")  # of WordPiece, SentencePiece and byte-level BPE


def in_words(pieces: Draft, record: dict[str, Any]) -> Draft:
    """Its `sentences` are the encoder's windows. Two maps give each piece's word and sentence."""
    word_of = _map(record, "subtoken_map", len(pieces.tokens))
    if "sentence_map" in record:
        sentence_of = _map(record, "sentence_map", len(word_of))
    else:
        sentence_of = [n for n, window in enumerate(pieces.sentences) for _ in range(*window)]
    members: list[list[int]] = [[] for _ in range(max(word_of, default=-1) + 1)]
    for i, piece in enumerate(pieces.tokens):
        if piece not in _SPECIAL:
            members[word_of[i]].append(i)

    draft, sentence = Draft(pieces.id, pieces.place, genre=pieces.genre), 0
    for own in members:
        if own and sentence_of[own[0]] != sentence:
            draft.end_sentence()
            sentence = sentence_of[own[0]]
        # A word of invisible characters has no piece.
        draft.tokens.append("".join(_MARK.sub("", pieces.tokens[i]) for i in own) or "[UNK]")
        draft.speakers.append(pieces.speakers[own[0]] if own and pieces.speakers else "")
    if _are_words(record.get("tokens"), len(members)):
        draft.tokens = record["tokens"]
    for label, spans in pieces.entities.items():
        draft.entities[label] = [Span(word_of[start], word_of[end - 1] + 1) for start, end in spans]
    return draft


def _map(record: dict[str, Any], key: str, pieces: int) -> list[int]:
    numbers = record[key]
    if not (
        isinstance(numbers, list)
        and len(numbers) == pieces
        and all(type(number) is int and 0 <= number < 2 * pieces for number in numbers)
        and numbers == sorted(numbers)
    ):
        raise InputError(f"{key!r} must count up from 0, with a number for each of {pieces} pieces")
    return numbers


def _are_words(tokens: object, count: int) -> bool:
    return isinstance(tokens, list) and list(map(type, tokens)) == [str] * count
