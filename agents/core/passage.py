"""A document as the parts of a model hand it to one another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from clustercoref.document import Document, Span
from clustercoref.features.mentions import Ints

_DOCUMENT_FIELDS = [column.name for column in fields(Document)]
_OWN_FIELDS = ("piece", "may_be_cached", "cut_from", "outputs")


class Piece(NamedTuple):
    """The stretch of a document that is in play. Only a book in training has several."""

    tokens: range  # at which the anaphors start
    mentions: tuple[Span, ...] | None  # of the whole book, once they have been found
    merged: Ints  # [merges, 2]: the links that were taken in earlier pieces
    taken: list[tuple[int, int]]  # those that were taken in this one
    book: Mapping[object, Any]  # the encoders' outputs on the whole book, without gradients
    entities: dict[int, Any]  # by node: the vectors of the clusters that the book's pieces merged

    def anaphors(self, mentions: Sequence[Span]) -> range:
        starts = np.fromiter((start for start, _ in mentions), np.int64, len(mentions))
        return range((starts < self.tokens.start).sum(), (starts < self.tokens.stop).sum())


@dataclass(frozen=True, eq=False, repr=False)
class Passage(Document):
    """A document with the piece of it that is in play, and what has been computed from it.

    The encoder adds its output, and then the detector adds its own. So the policy and the losses,
    which are handed the result, need not run either again.
    """

    piece: Piece = field(kw_only=True)
    may_be_cached: bool = field(kw_only=True)  # a corpus may, and a user's own text may not
    cut_from: tuple[str, ...] = field(kw_only=True)  # the tokens that the piece counts
    outputs: dict[object, Any] = field(default_factory=dict, init=False)  # by the model's part

    def __post_init__(self) -> None:
        """Only `dataclasses.replace` gets here. It leaves the outputs behind."""
        super().__post_init__()
        if self.tokens != self.cut_from:
            vars(self).update(piece=Passage.of(self.plain).piece, cut_from=self.tokens)

    @staticmethod
    def of(document: Document, is_corpus: bool = True) -> "Passage":
        if isinstance(document, Passage):
            return document
        whole = Piece(range(len(document.tokens)), None, np.empty((0, 2), np.int64), [], {}, {})
        cached = bool(document.corpus or (is_corpus and document.clusters))
        own = {"piece": whole, "may_be_cached": cached, "cut_from": document.tokens}
        return _passage(document, **own, outputs={})

    @property
    def is_whole(self) -> bool:
        return len(self.piece.tokens) == len(self.tokens)

    @property
    def plain(self) -> Document:
        """The document alone, for whatever outlives the outputs."""
        document = object.__new__(Document)
        vars(document).update({name: getattr(self, name) for name in _DOCUMENT_FIELDS})
        return document

    def with_output(self, part: object, output: Any) -> "Passage":
        return self.with_outputs({**self.outputs, part: output})

    def with_outputs(self, outputs: Mapping[object, Any]) -> "Passage":
        return _passage(self, outputs=dict(outputs))

    def with_piece(self, piece: Piece) -> "Passage":
        return _passage(self, piece=piece, outputs={})

    def with_clusters(self, clusters: Iterable[Iterable[Span]]) -> "Passage":
        return self._on(self.plain.with_clusters(clusters))

    def without_clusters(self) -> "Passage":
        return self.with_clusters(()) if self.clusters or self.labels else self

    def without_syntax(self) -> "Passage":
        return self._on(self.plain.without_syntax())

    def _on(self, document: Document) -> "Passage":
        return _passage(document, **{name: getattr(self, name) for name in _OWN_FIELDS})

    def __eq__(self, other: object) -> bool:
        return self.plain == (other.plain if isinstance(other, Passage) else other)

    def __hash__(self) -> int:
        return hash(self.plain)


def _passage(document: Document, **values: object) -> Passage:
    """Unlike `dataclasses.replace`, it does not check every token again."""
    passage = object.__new__(Passage)
    vars(passage).update(vars(document), **values)
    return passage
