"""Reading SACR (Oberle 2018): running text, with `{Entity:name="value" words}` for a mention."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import regex

from clustercoref.document import Document, Span, TypedText
from clustercoref.errors import InputError
from clustercoref.formats.draft import Draft
from clustercoref.formats.text import plain

_TEXT_ID = re.compile(r"#\s*textid\s*:\s*(\S.*)", re.IGNORECASE)
_RULE = re.compile(r"\*{5,}")
_HASHTAG = re.compile(r"#\w[\w-]*+(?!\s*:)")  # unlike a setting, such as `#COLOR:`
_DOUBLE, _SINGLE = '"“”„«»', "'‘’‚`´"  # noqa: RUF001
_PROPERTY = rf"""[\w-]+= (?: "[^"{{}}]*" | [{_DOUBLE}] [^{{}}]*? [{_DOUBLE}]
                           | [{_SINGLE}] [^{{}}]*? [{_SINGLE}]
                           | (?!\s*[{_DOUBLE}{_SINGLE}]) [^\s,"{{}}]*
                         ) (?![^\s,])"""
_MARK = re.compile(
    rf"""\{{ ([^\s:{{}}]+) (?> :{_PROPERTY} (?:,{_PROPERTY})* )? (?:\s|$)
         (?!\s*[\w-]+=[{_DOUBLE}{_SINGLE}])  # a property that lacks its colon or comma
       | [{{}}]""",
    re.VERBOSE,
)
_LETTER = r"[\p{L}\p{N}_\u0300-\u036f\u00ad]"  # with loose accents and the soft hyphen
_TOKEN = regex.compile(
    rf"""(?i: [cdjlmnst] | jusqu | lorsqu | puisqu | quoiqu | qu ) ['’]  # French elision
       | (?: [A-Z] | MM | Mrs? | Dr | St ) \.(?!\.)                      # initials and titles
       | (?: (?={_LETTER}) \X )+ | \.+ | (?=\S) \X                       # whole graphemes
    """,
    regex.VERBOSE,
)
_INSIDE_A_WORD = regex.compile(rf"(?<={_LETTER}){_LETTER}")
_PARAGRAPH = re.compile(r"\n\s*\n|[\f\u2029]")
_STOP = re.compile(r"[.!?…]+")
_CHINESE_STOPS = frozenset("。！？")  # noqa: RUF001
_CLOSERS = frozenset("\"'”’»)]」")


def read(text: str, path: Path) -> Iterator[Document]:
    reader = _DocumentReader(Draft(path.stem, f"{path}:1"))
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        place = f"{path}:{number}"
        if heading := _TEXT_ID.fullmatch(line):
            yield from reader.finish()
            reader = _DocumentReader(Draft(heading[1], place))
        elif not _is_comment(line, place):
            reader.add_line(line, place)
    yield from reader.finish()


def _is_comment(line: str, place: str) -> bool:
    if not line.startswith("#"):
        return bool(_RULE.fullmatch(line))
    hashtag, marked = bool(_HASHTAG.match(line)), "{" in line or "}" in line
    if hashtag != marked and not line.startswith("##"):
        raise InputError(
            f"{place}: this line may be text or a comment; "
            "put text at the end of the line before, or start a comment with ##"
        )
    return not hashtag


class _DocumentReader:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._parts: list[str] = []  # of the text without its marks
        self._length = 0
        self._open: list[tuple[str, int, str]] = []
        self._mentions: list[tuple[str, Span, str]] = []  # entity, characters and place

    def add_line(self, line: str, place: str) -> None:
        done = 0
        for mark in _MARK.finditer(line):
            self._add_text(line[done : mark.start()])
            done = mark.end()
            if mark[1]:
                self._open.append((mark[1], self._length, place))
            elif mark[0] == "{":
                found = line[mark.start() :][:30]
                raise InputError(f'{place}: {found!r} is not like {{Ann:name="value" words}}')
            elif self._open:
                entity, start, _ = self._open.pop()
                self._mentions.append((entity, Span(start, self._length), place))
            else:
                raise InputError(f"{place}: unopened bracket: a '}}' was never opened")
        self._add_text(f"{line[done:]}\n")

    def _add_text(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)

    def finish(self) -> Iterator[Document]:
        if self._open:
            entity, _, place = self._open[0]
            raise InputError(f"{place}: unclosed bracket: '{{{entity}' is never closed")
        draft, text = self._draft, "".join(self._parts)
        offsets = [span for span in self._tokens(text) if plain(text[slice(*span)])]
        draft.tokens = [plain(text[slice(*span)]) for span in offsets]
        draft.typed = TypedText(text, tuple(offsets), tuple(draft.tokens))
        starts, ends = ([span[side] for span in offsets] for side in (0, 1))
        for entity, (start, end), place in self._mentions:
            if not plain(text[start:end]).strip():
                raise InputError(f"{place}: a mention of {entity} has no words")
            draft.entities[entity].append(Span(bisect_right(ends, start), bisect_left(starts, end)))
        # French sets a space before the mark that closes a quotation.
        found = _sentence_starts(text, draft.tokens, offsets)
        cuts = {0, len(offsets), *(i + (draft.tokens[i] == "»") for i in found)}
        draft.sentences = [Span(*pair) for pair in pairwise(sorted(cuts))]
        if draft.tokens:
            yield draft.finish()

    def _tokens(self, text: str) -> Iterator[Span]:
        """They depend on the mentions only where one begins or ends between two letters."""
        edges = {edge for _, span, _ in self._mentions for edge in span}
        cuts = {edge for edge in edges if _INSIDE_A_WORD.match(text, edge)}
        for token in _TOKEN.finditer(text):
            start, end = token.span()
            inner = sorted(cuts.intersection(range(start + 1, end)))
            yield from (Span(*pair) for pair in pairwise([start, *inner, end]))


def _sentence_starts(text: str, tokens: list[str], offsets: list[Span]) -> Iterator[int]:
    """After a blank line, and after a full stop and its closing marks, unless in lower case.

    A corpus's sentences are part of its figures, so they follow no library's releases.
    """
    stopped = chinese_stop = False
    for i, token in enumerate(tokens):
        gap = text[offsets[i - 1].end : offsets[i].start] if i else "\n\n"
        closes = not gap and token in _CLOSERS
        if (
            _PARAGRAPH.search(gap)
            or (stopped and gap and not token[0].islower())
            or (chinese_stop and not closes and token not in _CHINESE_STOPS)
        ):
            yield i
        stopped = bool(_STOP.fullmatch(token)) or (stopped and closes)
        chinese_stop = token in _CHINESE_STOPS or (chinese_stop and closes)
