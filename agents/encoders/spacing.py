"""From tokens back to text as a language model is used to seeing it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from clustercoref.document import Document
from clustercoref.features.chinese import gaps, is_chinese

_CLITIC = re.compile(r"n['’]t|['’](s|d|m|ll|re|ve)", re.IGNORECASE)
_ELIDED = re.compile(r"\w+['’]|-")  # in French, as in "l'ami" and "dit-il"
_CLOSERS = frozenset([*".,;:!?)]}”’%", "...", "’”"])
_OPENERS = frozenset([*"([{“‘", "“‘"])
_UNESCAPED = {  # as OntoNotes writes brackets, and the ends of spoken sentences
    **dict(zip(["-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"], "()[]{}", strict=True)),
    **{f"/{mark}": mark for mark in ".?-"},
}
_PLAIN_MARKS = {
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‘’‚‛`", "'"),  # noqa: RUF001
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),  # the dashes
    "…": ".",
}


def detokenise(
    tokens: Sequence[str], language: str | None = None, before: Mapping[int, str] | None = None
) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each token's character offsets. The default language is English.

    `before` holds what stands before some of the tokens, in the place of a space.
    """
    parts, offsets, length, quoted, after_opener = [], [], 0, False, True
    chinese_gaps = gaps(tokens) if is_chinese(tokens) else None
    english, french = language is None, language == "fr"
    for i, token in enumerate(composed(_UNESCAPED.get(token, token)) for token in tokens):
        quoted ^= token == '"'
        leans_back = (english and _CLITIC.fullmatch(token)) or (french and token == "-")
        closes = token in _CLOSERS or leans_back or (token == '"' and not quoted)
        gap = chinese_gaps[i] if chinese_gaps else "" if closes or after_opener else " "
        parts.append((before or {}).get(i, gap) + token)
        length += len(parts[-1])
        offsets.append((length - len(token), length))
        leans_on = french and bool(_ELIDED.fullmatch(token))
        after_opener = token in _OPENERS or leans_on or (token == '"' and quoted)
    return "".join(parts), offsets


def line_breaks(document: Document) -> dict[int, str]:
    """What tokens alone do not show: where a line ends without a mark, and who speaks next.

    Each ends in a space, as does the text's start, so that a name has its usual word pieces.
    """
    tokens, speakers, breaks = document.tokens, document.speakers or (), {0: " "}
    for start, _ in document.sentences[1:]:
        if tokens[start - 1][-1:].isalnum():
            breaks[start] = "\n "
    for i, speaker in enumerate(speakers):
        if speaker and (not i or speaker != speakers[i - 1]):
            breaks[i] = f"\n {speaker}: " if i else f" {speaker}: "
    return breaks


def composed(token: str) -> str:
    """A file may hold "é" as "e" and an accent, which a vocabulary knows far less well."""
    return unicodedata.normalize("NFC", token)


def simplified(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With plain marks, and letters without case or accents, in the spans. No offset moves."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = map(_simplest, text[start:end])
    return "".join(characters)


def _simplest(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character).lower()
    base = "".join(part for part in parts if not unicodedata.combining(part))
    return _PLAIN_MARKS.get(character, base if len(base) == 1 else character)
