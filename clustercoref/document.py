"""Immutable documents and the spans that point into them."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from clustercoref.errors import InputError

TOKEN_COLUMNS = ("speakers", "tags", "parses", "dependencies")
_DEPENDENCY = re.compile(r"(\d{1,9}):\S+")
_HAVE_SHORTER_CODES = ("eng", "zho", "chi", "nld", "dut", "fra", "fre")  # and word lists
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can hold one, and UTF-8 cannot


class Span(NamedTuple):
    """Half-open token offsets into the whole document."""

    start: int
    end: int


Clusters = tuple[tuple[Span, ...], ...]


class TypedText(NamedTuple):
    """A raw text, and the tokens that were made of it."""

    text: str
    offsets: tuple[Span, ...]  # each token's characters
    tokens: tuple[str, ...]


class EmptyNode(NamedTuple):
    """A token that stands for a word which the text omits, such as a dropped subject."""

    token: int
    id: str  # as in CoNLL-U: 3.1 follows the third word of its sentence
    enhanced: str  # its DEPS column, such as 3:nsubj


class Labels(NamedTuple):
    """All that a CoNLL-U file said of a document's entities, for writing it again."""

    clusters: Clusters  # as they were read
    ranks: tuple[int, ...]  # of those, by their first brackets in the file
    fields: tuple[str, ...]  # of an opening bracket
    ids: tuple[str, ...]  # of the entities
    cells: tuple[tuple[int, str], ...]  # the labelled last columns, by their line of `conllu`
    opened: tuple[Span, ...]  # by opening bracket: the nodes of its mention's first part


@dataclass(frozen=True)
class Document:
    """A tokenised text, with its clusters if it has any.

    Lists are accepted and become tuples. Clusters and their spans are put in text order.
    `speakers`, `tags`, `parses` and `dependencies` have one string per token, empty where it is
    unknown, or are None. A parse is a CoNLL parse bit, such as `(NP*`. A dependency is like
    `4:nsubj`: the governor's number in the sentence, or 0 for the root, and the relation. Without
    `sentences` the text is one sentence. `language` is a code such as "fr", which picks the word
    lists of the surface features. Without it, a model or an environment identifies the language.

    `empty_nodes` says which tokens are not words of the text. `parts` pairs the span that stands
    for a discontinuous mention with the runs of tokens that the mention really has.

    Three fields keep what a CoNLL-U file said, and take no part in comparisons. `heads` pairs
    mentions with the offsets of their stated heads. `conllu` is the document's lines without
    their coreference, so that writing it again keeps its ids, comments and columns. `labels` is
    that coreference, and a copy with other clusters loses it.

    A document that was cut from raw text keeps that text in `typed`, for the replay page to show.
    It takes no part in comparisons either, and a copy with other tokens loses it.
    """

    id: str
    tokens: tuple[str, ...] = field(repr=False)
    sentences: tuple[Span, ...] = field(default=(), repr=False)
    clusters: Clusters = field(default=(), repr=False)
    speakers: tuple[str, ...] | None = field(default=None, repr=False)
    tags: tuple[str, ...] | None = field(default=None, repr=False)
    parses: tuple[str, ...] | None = field(default=None, repr=False)
    dependencies: tuple[str, ...] | None = field(default=None, repr=False)
    genre: str | None = field(default=None, repr=False)
    heads: tuple[tuple[Span, int], ...] = field(default=(), repr=False, compare=False)
    conllu: str = field(default="", repr=False, compare=False)
    language: str | None = field(default=None, repr=False, compare=False)
    typed: TypedText | None = field(default=None, repr=False, compare=False)
    corpus: str | None = field(default=None, repr=False, compare=False)  # if it is a named one
    empty_nodes: tuple[EmptyNode, ...] = field(default=(), repr=False)
    parts: tuple[tuple[Span, tuple[Span, ...]], ...] = field(default=(), repr=False)
    labels: Labels | None = field(default=None, repr=False, compare=False)
    # The language, unless the default lists cover it: English is the same with or without its code.
    _foreign: str | None = field(default=None, repr=False, init=False)

    def __post_init__(self) -> None:
        def store(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        check_language(self.language)
        store("_foreign", None if self.language in ("en", "zh") else self.language)
        store("tokens", tuple(self.tokens))
        if self.typed and self.typed.tokens != self.tokens:
            store("typed", None)
        whole = (Span(0, len(self.tokens)),) if self.tokens else ()
        store("sentences", tuple(map(as_span, self.sentences)) or whole)
        clusters = (tuple(sorted(map(as_span, cluster))) for cluster in self.clusters)
        store("clusters", tuple(sorted(cluster for cluster in clusters if cluster)))
        if self.labels and self.labels.clusters != self.clusters:
            store("labels", None)
        if self.heads or self.parts:  # they go with their mentions, or would give the gold away
            mentions = set(chain.from_iterable(self.clusters))
            store("parts", tuple(sorted(pair for pair in self.parts if pair[0] in mentions)))
            store("heads", tuple((as_span(s), head) for s, head in self.heads if s in mentions))
            if any(head not in range(*span) for span, head in self.heads):
                raise self._error("a head lies outside its mention")
        for name in TOKEN_COLUMNS:
            column = getattr(self, name)
            if column is not None and len(column) != len(self.tokens):
                raise self._error(f"{len(column)} {name} for {len(self.tokens)} tokens")
            store(name, tuple(column) if column is not None and any(column) else None)

        columns = (getattr(self, name) or () for name in ("tokens", *TOKEN_COLUMNS))
        text = "".join([self.id, self.genre or "", *map("".join, columns)])
        if half := _SURROGATE.search(text):
            raise self._error(f"{half[0]!a} is half of a surrogate pair, and not a character")
        self.check_spans(chain.from_iterable(self.clusters))
        starts = [sentence.start for sentence in self.sentences] + [len(self.tokens)]
        ends = [0] + [sentence.end for sentence in self.sentences]
        if starts != ends or any(start >= end for start, end in self.sentences):
            raise self._error("the sentences do not cover the tokens in order")
        self._check_dependencies()
        if any(node.token >= len(self.tokens) for node in self.empty_nodes):
            raise self._error("an empty node lies outside the tokens")

    @cached_property
    def mentions(self) -> tuple[Span, ...]:
        """The spans of all clusters, in text order."""
        return in_text_order(span for cluster in self.clusters for span in cluster)

    @property
    def fingerprint(self) -> str:
        """A hash of the words alone: it knows a text again under another id."""
        empty = {node.token for node in self.empty_nodes}
        words = [t for i, t in enumerate(self.tokens) if i not in empty] if empty else self.tokens
        return hashlib.sha256(json.dumps(words).encode()).hexdigest()

    def text(self, span: Span) -> str:
        """The span's tokens, joined by spaces."""
        return " ".join(self.tokens[span.start : span.end])

    def with_clusters(self, clusters: Iterable[Iterable[Span]]) -> "Document":
        """A copy with these clusters in place of its own."""
        return replace(self, clusters=tuple(map(tuple, clusters)), labels=None)

    def without_clusters(self) -> "Document":
        """The same document with no clusters, and so with no mentions and no other label."""
        return self.with_clusters(()) if self.clusters or self.labels else self

    def without_syntax(self) -> "Document":
        """The same document with no tags, parses or dependencies."""
        if not (self.tags or self.parses or self.dependencies):
            return self
        return replace(self, tags=None, parses=None, dependencies=None, conllu="")

    def check_spans(self, spans: Iterable[Span]) -> None:
        """Refuse spans that are empty, out of range or repeated."""
        seen = set()
        for span in spans:
            if not 0 <= span.start < span.end <= len(self.tokens):
                raise self._error(f"{span} is empty or outside its {len(self.tokens)} tokens")
            if span in seen:
                raise self._error(f"{span} is given twice")
            seen.add(span)

    def _check_dependencies(self) -> None:
        if not self.dependencies:
            return
        for number, (start, end) in enumerate(self.sentences, start=1):
            for cell in filter(None, self.dependencies[start:end]):
                if not (match := _DEPENDENCY.fullmatch(cell)) or int(match[1]) > end - start:
                    raise self._error(f"the dependency {cell!r} names no word of sentence {number}")

    def _error(self, cause: str) -> InputError:
        return InputError(f"document {self.id!r}: {cause}")


def check_language(code: str | None) -> None:
    if code is not None and (not re.fullmatch("[a-z]{2,3}", code) or code in _HAVE_SHORTER_CODES):
        raise InputError(f"give a language's shortest code, such as en, nl or fr, not {code!r}")


def as_span(ends: tuple[int, int]) -> Span:
    return ends if type(ends) is Span else Span(*ends)


def in_text_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sort by start, with an outer span before those nested in it."""
    return tuple(sorted(spans, key=lambda span: (span.start, -span.end)))
