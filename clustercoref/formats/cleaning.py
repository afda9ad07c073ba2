"""A saved text as its reader sees it, with the way back to the saved characters."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from clustercoref.document import Span
from clustercoref.formats.markup import BREAK, Edit, escapes, html_tags, markdown

# A letter of a script that sets no spaces between its words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}]"
# Prose is wrapped at 60 to 80 columns, and these leave room for a ragged edge.
_NARROWEST_WRAP, _WIDEST_WRAP = 50, 100
_FIRST_WORD = regex.compile(rf"{UNSPACED}|\S+")
_UNSPACED_LINE = regex.compile(rf"^.*{UNSPACED}(\n)(?=({UNSPACED}))", regex.MULTILINE)

_RETURNS = re.compile(r"\r+\n?")
_TERMINAL_CODE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)|\x1b\([0-B]|.\x08"
)
_QUOTED_LINE = re.compile(r"^ {0,3}(?:> ?)+", re.MULTILINE)
_WIKI_LINK_MARK = regex.compile(  # of [[page]] and [[page|words]]
    r"\[\[(?:[^][|\n]+\|)?(?=[^][|\n]+\]\])|\]\](?<=\[\[[^][\n]+\]\])"
)
_LIGATURE = re.compile("[\ufb00-\ufb06\u0132\u0133]")
_RAISED_NOTE = regex.compile(r'(?<=[.,;:!?”"]|\p{L}{3})(?:[⁰¹²³⁴-⁹]+|<sup>\d+</sup>)')  # not m²
_NOTE = regex.compile(
    r"""(?<=\S) [ ]? \[ (?: \d{1,3} (?: [,\p{Pd}] [ ]? \d{1,3} )* | \^[\w-]+ | (?:note|nb) [ ] \d+
                        | [a-z ]{1,30} [ ] (?:needed|verification) | [a-z ]{1,20} \? | edit ) \]
      | (?<=\S) \[ [a-z] \] (?!\w)
      | ^ \[\^[\w-]+\]:""",
    regex.VERBOSE | regex.MULTILINE,
)

_TIME = r"\d?\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[^\S\n]?[AaPp]\.?[Mm]\.?|Z)?"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_STAMP = rf"(?:(?:{_DATE},?[ T])?{_TIME}(?:, {_DATE})?)"
_NAME = r"(?:(?:[^\W\da-z][\w.'’-]* ){1,3}[^\Wa-z]|[^\W\d])[\w.'’-]*"
_STAMP_FIRST = re.compile(
    rf"^\W?? *(?:\[[\w ,./-]{{0,24}}{_STAMP}[\w +]{{0,6}}\](?!\()|\({_STAMP}\)"
    rf"|{_STAMP}(?: -)?(?= +(?:{_NAME}: |<[@+]?\w\S*> ))) *",
    re.MULTILINE,
)
_STAMP_SECOND = re.compile(
    rf"^({_NAME})(?: [\[(]{_STAMP}[\])](?::| *\n)|(?: {{2,}}| — (?:\w+ at )?){_STAMP} *\n) *",
    re.MULTILINE,
)
_NICKNAME = re.compile(r"^<[@+]?(\w[\w|^-]*)> ", re.MULTILINE)

_BROKEN_WORD = regex.compile(
    r"(?<![\w-])([\w-]*\p{L})([-\u2010\xad])[^\S\n]*\n[^\S\n]*(?=(\p{L}[\w-]*))"
)
_WORD = re.compile(r"[\w-]+")
_BEFORE_A_HYPHEN = frozenset(
    "self well half vice twenty thirty forty fifty sixty seventy eighty ninety".split()
)
_AFTER_A_LOOSE_HYPHEN = frozenset(["and", "or", "und", "oder", "og", "eller"])  # "pre- and post-"


class Cleaned(NamedTuple):
    """Each character of `text` stands for `saved[start:end]`."""

    text: str
    saved: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def unchanged(cls, text: str) -> "Cleaned":
        return cls(text, text, range(len(text)), range(1, len(text) + 1))

    def edited(self, edits: Iterable[Edit]) -> "Cleaned":
        """Of two edits that overlap, the first is made."""
        if not (edits := sorted(edits, key=lambda edit: (edit.start, -edit.end))):
            return self
        parts, starts, ends, done = [], array("I"), array("I"), 0
        for start, end, text in [*edits, Edit(len(self.text), len(self.text))]:
            if start >= done:
                parts += [self.text[done:start], text]
                starts.extend(self.starts[done:start])
                ends.extend(self.ends[done:start])
                for _ in text:
                    starts.append(self.starts[min(start, end - 1)])
                    ends.append(self.ends[end - 1])
                done = end
        return Cleaned("".join(parts), self.saved, starts, ends)

    def to_saved(self, span: Span) -> Span:
        return Span(self.starts[span.start], self.ends[span.end - 1])

    def from_saved(self, span: Span) -> Span:
        return Span(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))

    def copy(self, span: Span) -> str:
        """Fit to stand elsewhere in the saved text: it has no tags, and keeps escapes like &lt;."""
        pieces = {self.starts[i]: i for i in range(*span)}  # a ligature is one piece
        return "".join(
            " " if self.text[i].isspace() else self.saved[start : self.ends[i]]
            for start, i in pieces.items()
        )


def clean(text: str) -> Cleaned:
    cleaned = Cleaned.unchanged(text)
    for find in (
        _control_codes,
        _removing(_RAISED_NOTE),
        html_tags,
        _removing(_QUOTED_LINE),
        markdown,
        escapes,
        _removing(_WIKI_LINK_MARK),
        _removing(_NOTE),
        _ligatures,
        _time_stamps,
        _nicknames,
        _broken_words,
    ):
        cleaned = cleaned.edited(find(cleaned.text))
    return cleaned


def is_wrapped(line: str, below: str) -> bool:
    """Whether the line seems to end only because the next word did not fit."""
    word, width = _FIRST_WORD.search(below), _columns(line.rstrip())
    return width <= _WIDEST_WRAP and width + 1 + _columns(word[0] if word else "") > _NARROWEST_WRAP


def _columns(text: str) -> int:
    """A Chinese character is two columns wide."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in ("W", "F")) for c in text)


def _control_codes(text: str) -> Iterator[Edit]:
    if text.startswith("\ufeff"):
        yield Edit(0, 1)
    for ends in _RETURNS.finditer(text):
        yield Edit(*ends.span(), "\n" if "\n" in ends[0] else "\n" * len(ends[0]))
    yield from (Edit(*code.span()) for code in _TERMINAL_CODE.finditer(text))


def _removing(pattern: Any) -> Callable[[str], Iterator[Edit]]:
    return lambda text: (Edit(*found.span()) for found in pattern.finditer(text))


def _ligatures(text: str) -> Iterator[Edit]:
    return (Edit(*c.span(), unicodedata.normalize("NFKC", c[0])) for c in _LIGATURE.finditer(text))


def _time_stamps(text: str) -> Iterator[Edit]:
    """A chat's line becomes "Elsa: hello", in a paragraph of its own."""
    for stamp in _STAMP_FIRST.finditer(text):
        yield Edit(*stamp.span(), BREAK)
    for label in _STAMP_SECOND.finditer(text):
        if label.start():
            yield Edit(label.start() - 1, label.start(), BREAK)
        yield Edit(label.end(1), label.end(), ": ")


def _nicknames(text: str) -> Iterator[Edit]:
    for label in _NICKNAME.finditer(text):
        yield from (Edit(label.start(), label.start(1)), Edit(label.end(1), label.end() - 1, ":"))


def _broken_words(text: str) -> Iterator[Edit]:
    """A hyphen stays if the word seems to own it, as "Anglo-Saxon" and "mother-in-law" do."""
    broken = list(_BROKEN_WORD.finditer(text))
    known = set(_WORD.findall(text.lower())) if broken else set()
    for found in broken:
        left, hyphen, right = found.groups()
        is_own = hyphen != "\xad" and (left + right).lower() not in known
        if is_own and right in _AFTER_A_LOOSE_HYPHEN:
            continue
        is_own = is_own and (
            f"{left}-{right}".lower() in known
            or "-" in left + right
            or left[-1].isupper() != right[0].isupper()
            or left.lower() in _BEFORE_A_HYPHEN
        )
        yield Edit(found.end(2 if is_own else 1), found.end())
    for line in _UNSPACED_LINE.finditer(text):
        if is_wrapped(line[0], line[2]):
            yield Edit(*line.span(1))
