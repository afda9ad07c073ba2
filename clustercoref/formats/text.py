"""Raw text as tokens and sentences, with offsets into the untouched text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate, islice, pairwise
from operator import add, itemgetter
from typing import Any, NamedTuple

import regex

from clustercoref.document import Document, Span, TypedText
from clustercoref.errors import InputError
from clustercoref.features.chinese import HAN, gaps, is_chinese
from clustercoref.files import with_plain_line_ends

MAX_TOKENS = 2_000_000
_CHARACTERS_PER_TOKEN = 50  # more than any language needs
_LONGEST_RUN = 200  # the tokeniser's time grows with the square of a run's length
# Control characters and zero-width spaces part words too.
_RUN = re.compile(rf"[^\s\x00-\x1f\x7f-\x9f\u200b\ufeff]{{1,{_LONGEST_RUN + 1}}}")
_GRAPHEME = regex.compile(r"\X")  # one character to a reader, such as a flag or an accented letter
_NO_BASE = ("Cf", "Cs", "Mn")  # invisible characters and loose accents
_PARAGRAPH = re.compile(r"\n\s*\n|[\f\u2029]")
_STOP = re.compile(r"[.!?…]+")
_CHINESE_STOPS = frozenset("。！？")  # noqa: RUF001
# Chinese is read character by character, but for its plural pronouns.
_CHINESE_TOKEN = re.compile(
    f"[我咱你他她它][们們]|{HAN}|[\u3001-\u303f\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]"
)
_CLOSERS = frozenset("\"'”’»)]」")
_LINE = re.compile(r"[^\r\n]+")
_FIRST_WORD = re.compile(rf"{HAN}|\S+")
_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)]|(?:[\w.'’-]+ ){0,2}[\w'’-]+:)\s")  # or a speaker's label
# Prose is wrapped at 60 to 80 columns, and these leave room for a ragged edge.
_NARROWEST_WRAP, _WIDEST_WRAP = 50, 100


class Tokenised(NamedTuple):
    document: Document
    text: str
    offsets: tuple[Span, ...]  # each token's characters

    @classmethod
    def of(cls, document: Document) -> "Tokenised":
        """The tokens with a space between them, unless they are Chinese."""
        tokens = document.tokens
        before = gaps(tokens) if is_chinese(tokens) else ["", *" " * len(tokens)][: len(tokens)]
        parts = list(map(add, before, tokens))
        ends = accumulate(map(len, parts))
        offsets = tuple(
            Span(end - len(token), end) for token, end in zip(tokens, ends, strict=True)
        )
        return cls(document, "".join(parts), offsets)

    def with_paired_quotes(self) -> Document:
        """The document with each straight quotation mark as an opening or a closing one.

        The spaces beside a mark say which it is. Counting marks would go wrong in an excerpt that
        starts inside a quotation, and in a speech of several paragraphs.
        """
        tokens, inside = list(self.document.tokens), False
        for i, (start, end) in enumerate(self.offsets):
            if tokens[i] in ('"', "``", "''"):
                before, after = (bool(self.text[k : k + 1].strip()) for k in (start - 1, end))
                opens = after if before != after else not inside
                inside = opens if tokens[i] == '"' else tokens[i] == "``"
                tokens[i] = "“" if inside else "”"
        typed = TypedText(self.text, self.offsets, tuple(tokens))
        return replace(self.document, tokens=typed.tokens, typed=typed)

    def characters(self, span: Span) -> Span:
        return Span(self.offsets[span.start].start, self.offsets[span.end - 1].end)

    def tokens_in(self, start: int, end: int) -> Span:
        """The tokens that these characters touch."""
        first = bisect_right(self.offsets, start, key=itemgetter(1))
        after = bisect_left(self.offsets, end, key=itemgetter(0))
        if not 0 <= start < end <= len(self.text) or first >= after:
            raise InputError(f"the characters {start} to {end} hold no word of the text")
        return Span(first, after)


def most_characters(max_tokens: int) -> int:
    return _CHARACTERS_PER_TOKEN * max_tokens


def check_length(tokens: int, max_tokens: int) -> None:
    if tokens > max_tokens:
        raise InputError(
            f"the text is longer than the limit of {max_tokens:,} tokens, which guards time and "
            "memory; split it, or raise the limit with --max-tokens (max_tokens in Python)"
        )


def check_lengths(documents: Iterable[Document]) -> None:
    for document in documents:
        if len(document.tokens) > MAX_TOKENS:
            raise InputError(
                f"document {document.id!r} has {len(document.tokens):,} tokens, and the limit is "
                f"{MAX_TOKENS:,}; split it into parts"
            )


def tokenise(
    text: str,
    name: str = "text",
    cuts: Collection[int] = (),
    max_tokens: int = MAX_TOKENS,
    language: str | None = None,
) -> Tokenised:
    """By spaCy's rules for the language, or for English. A token also ends at the `cuts`."""
    check_length(len(text) // _CHARACTERS_PER_TOKEN, max_tokens)
    check_length(sum(1 for _ in islice(_RUN.finditer(text), max_tokens + 1)), max_tokens)
    tokens, offsets = [], []
    for span in _token_offsets(text, frozenset(cuts), language):
        if token := plain(text[span.start : span.end]):
            tokens.append(token)
            offsets.append(span)
            check_length(len(tokens), max_tokens)
    lines = (bisect_left(offsets, start, key=itemgetter(0)) for start in _new_lines(text))
    starts = sorted({*sentence_starts(text, tokens, offsets), *lines, len(tokens)})
    sentences = tuple(Span(*ends) for ends in pairwise(starts))
    typed = TypedText(text, tuple(offsets), tuple(tokens))
    document = Document(plain(name), typed.tokens, sentences, language=language, typed=typed)
    return Tokenised(document, text, typed.offsets)


def _token_offsets(text: str, cuts: frozenset[int], language: str | None) -> Iterator[Span]:
    end = 0
    while run := _RUN.search(text, end):
        start, end = run.span()
        if end - start > _LONGEST_RUN:  # its last grapheme may go on, so it starts the next run
            end = start + (_grapheme_starts(run[0])[-1] or _LONGEST_RUN)
        ends = {start + at for at in _token_ends(text[start:end], language)}
        ends |= cuts.intersection(range(start + 1, end))
        yield from (Span(*pair) for pair in pairwise([start, *sorted(ends)]))


@lru_cache(maxsize=100_000)
def _token_ends(run: str, language: str | None) -> tuple[int, ...]:
    """The rules see only the first character of each visible grapheme, so they cannot cut one."""
    starts = [i for i in _grapheme_starts(run) if unicodedata.category(run[i]) not in _NO_BASE]
    bases = "".join(run[i] for i in starts)
    cuts = {token.idx for token in _tokeniser(language)(bases)}
    cuts -= {marks.start() + 1 for marks in re.finditer("``", bases)}
    cuts.update(edge for token in _CHINESE_TOKEN.finditer(bases) for edge in token.span())
    return (*(starts[cut] for cut in cuts - {0, len(bases)}), len(run))


def _grapheme_starts(run: str) -> list[int]:
    return [grapheme.start() for grapheme in _GRAPHEME.finditer(run)]


@cache
def _tokeniser(language: str | None) -> Any:
    import spacy  # slow to import

    try:
        return spacy.blank("en" if language in (None, "zh") else str(language)).tokenizer
    except ImportError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"cannot cut {language} text into tokens; pass a Document: {cause}"
        ) from None


def plain(token: str) -> str:
    """As a model saw words in training: accents composed, and nothing invisible."""
    kept = (c for c in token if unicodedata.category(c) not in ("Cf", "Cs"))
    return token if token.isascii() else unicodedata.normalize("NFC", "".join(kept))


def sentence_starts(text: str, tokens: list[str], offsets: list[Span]) -> Iterator[int]:
    """After a blank line, and after a full stop and its closing marks, unless in lower case."""
    stopped = chinese_stop = False
    for i, token in enumerate(tokens):
        gap = text[offsets[i - 1].end : offsets[i].start] if i else "\n\n"
        closes = not gap and token in _CLOSERS
        if (
            _PARAGRAPH.search(with_plain_line_ends(gap))
            or (stopped and gap and not token[0].islower())
            or (chinese_stop and not closes and token not in _CHINESE_STOPS)
        ):
            yield i
        stopped = bool(_STOP.fullmatch(token)) or (stopped and closes)
        chinese_stop = token in _CHINESE_STOPS or (chinese_stop and closes)


def _new_lines(text: str) -> Iterator[int]:
    """Where a line starts because the writer broke it, and not because the text was wrapped."""
    for above, below in pairwise(_LINE.finditer(text)):
        if not (word := _FIRST_WORD.search(below[0])):
            continue
        width = _columns(above[0].rstrip())
        wrapped = width <= _WIDEST_WRAP and width + 1 + _columns(word[0]) > _NARROWEST_WRAP
        listed = _ITEM.match(above[0]) and _ITEM.match(below[0])
        if listed or not (wrapped or word[0][0].islower()):
            yield below.start()


def _columns(text: str) -> int:
    """A Chinese character is two columns wide."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in ("W", "F")) for c in text)
