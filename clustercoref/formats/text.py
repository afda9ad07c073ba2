"""Raw text as tokens and sentences, with offsets into the untouched text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import accumulate, islice, pairwise
from operator import add, itemgetter
from typing import Any, NamedTuple

import regex
from icu4py.breakers import WordBreaker

from clustercoref.document import Document, Span, TypedText
from clustercoref.errors import InputError
from clustercoref.features.chinese import gaps, is_chinese
from clustercoref.formats import sentences
from clustercoref.formats.cleaning import UNSPACED, Cleaned, clean

MAX_TOKENS = 2_000_000
_CHARACTERS_PER_TOKEN = 50  # more than any language needs
_LONGEST_RUN = 200  # the tokeniser's time grows with the square of a run's length
_REMEMBERED = 30_000  # words; a stream of texts keeps bringing new ones
# Control characters and zero-width spaces part words too.
_RUN = re.compile(rf"[^\s\x00-\x1f\x7f-\x9f\u200b\ufeff]{{1,{_LONGEST_RUN + 1}}}")
_GRAPHEME = regex.compile(r"\X")  # one character to a reader, such as a flag or an accented letter
_NO_BASE = ("Cf", "Cs", "Mn")  # invisible characters and loose accents
_UNSPACED_WORDS = regex.compile(rf"(?:(?={UNSPACED})\X)+")
# Wide marks, and the Chinese pronouns and particle that ICU joins to their neighbours.
_WIDE_TOKEN = re.compile(
    "[我咱你您妳他她它][们們]|[我你您妳她它的]|(?<![其吉])他"
    "|[\u3001-\u3004\u3008-\u303f\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]"
)
_SPACY_CODES = {None: "en", "zh": "en", "no": "nb"}
_NO_RULES = ("ja", "ko", "th", "vi")  # spaCy's tokenisers of these need other packages
_INWARD = re.compile(r"(?<!\S)»\w")
_QUOTES = {"``": True, "''": False, "„": True, "『": True, "』": False}  # whether each opens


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
        _, (_, text, offsets) = self.cleaned()
        # German closes with “ and opens with », so there the spaces decide for these too.
        unsure = ('"', "“", "”", "«", "»") if "„" in text or _INWARD.search(text) else ('"',)
        for i, (start, end) in enumerate(offsets):
            if tokens[i] in unsure or tokens[i] in _QUOTES:
                before, after = (bool(text[k : k + 1].strip()) for k in (start - 1, end))
                inside = _QUOTES.get(tokens[i], after if before != after else not inside)
                tokens[i] = "“" if inside else "”"
        typed = TypedText(self.text, self.offsets, tuple(tokens))
        return replace(self.document, tokens=typed.tokens, typed=typed)

    @property
    def is_raw(self) -> bool:
        """Whether the tokens were cut from this text, and not given."""
        return bool(self.document.typed and self.document.typed.text == self.text)

    def cleaned(self) -> tuple[Cleaned, "Tokenised"]:
        """The text without its markup, and the same tokens in that. A corpus has no markup."""
        if not self.is_raw or (source := clean(self.text)).text == self.text:
            return Cleaned.unchanged(self.text), self
        offsets = tuple(map(source.from_saved, self.offsets))
        return source, Tokenised(self.document, source.text, offsets)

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
    """The words that a reader sees, by spaCy's rules for the language, or for English.

    A token also ends at the `cuts`.
    """
    check_length(len(text) // _CHARACTERS_PER_TOKEN, max_tokens)
    source = clean(text)
    check_length(sum(1 for _ in islice(_RUN.finditer(source.text), max_tokens + 1)), max_tokens)
    found = (s for s in _token_offsets(source.text, language) if plain(source.text[slice(*s)]))
    spans = list(islice(found, max_tokens + 1))
    check_length(len(spans), max_tokens)
    spans, starts = sentences.split(source, spans, language)
    edges = sorted({source.from_saved(Span(cut, cut)).end for cut in cuts})
    tokens, offsets, firsts = list[str](), list[Span](), list[int]()
    for start, end in spans:
        firsts.append(len(tokens))
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        for part in pairwise([start, *inner, end]):
            if token := plain(source.text[slice(*part)]):
                tokens.append(token)
                offsets.append(source.to_saved(Span(*part)))
    check_length(len(tokens), max_tokens)
    firsts.append(len(tokens))
    bounds = pairwise(sorted({*(firsts[i] for i in starts), len(tokens)}))
    typed = TypedText(text, tuple(offsets), tuple(tokens))
    document = Document(
        plain(name), typed.tokens, tuple(Span(*b) for b in bounds), language=language, typed=typed
    )
    return Tokenised(document, text, typed.offsets)


def _token_offsets(text: str, language: str | None) -> Iterator[Span]:
    end = 0
    while run := _RUN.search(text, end):
        start, ends = run.start(), _token_ends(run[0], language)
        if len(run[0]) > _LONGEST_RUN:  # its last token may go on, so that starts the next run
            ends = ends[:-1] or (_grapheme_starts(run[0])[-1] or _LONGEST_RUN,)
        yield from (Span(start + a, start + b) for a, b in pairwise([0, *ends]))
        end = start + ends[-1]


@lru_cache(maxsize=_REMEMBERED)
def _token_ends(run: str, language: str | None) -> tuple[int, ...]:
    """The rules see only the first character of each visible grapheme, so they cannot cut one."""
    starts = [i for i in _grapheme_starts(run) if unicodedata.category(run[i]) not in _NO_BASE]
    bases = "".join(run[i] for i in starts)
    if len(_tokeniser(language).vocab) > _REMEMBERED:  # spaCy forgets none
        _tokeniser.cache_clear()
    cuts = {token.idx for token in _tokeniser(language)(bases)}
    cuts -= {marks.start() + 1 for marks in re.finditer("``", bases)}
    cuts.update(edge for token in _WIDE_TOKEN.finditer(bases) for edge in token.span())
    for words in _UNSPACED_WORDS.finditer(run):
        edges = accumulate(map(len, WordBreaker(words[0], "und")), initial=words.start())
        cuts.update(bisect_left(starts, edge) for edge in edges)
    return (*(starts[cut] for cut in sorted(cuts - {0, len(bases)})), len(run))


def _grapheme_starts(run: str) -> list[int]:
    return [grapheme.start() for grapheme in _GRAPHEME.finditer(run)]


@cache
def _tokeniser(language: str | None) -> Any:
    import spacy  # slow to import

    code = _SPACY_CODES.get(language, language)
    has_rules = code not in _NO_RULES and find_spec(f"spacy.lang.{code}")
    return spacy.blank(str(code) if has_rules else "xx").tokenizer


def plain(token: str) -> str:
    """As a model saw words in training: accents composed, and nothing invisible."""
    kept = (c for c in token if unicodedata.category(c) not in ("Cf", "Cs"))
    return token if token.isascii() else unicodedata.normalize("NFC", "".join(kept))
