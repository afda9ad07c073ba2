"""Training takes a book a piece at a time, so that no gradient's graph spans the whole of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustercoref.document import Document, Span
from clustercoref.features.mentions import Ints


class Turn(NamedTuple):
    """A stretch of a game that is played in several."""

    tokens: Span
    mentions: tuple[Span, ...]  # of the whole book
    anaphors: range  # those of them that start in these tokens
    merged: Ints  # [merges, 2]: the links that were taken before
    taken: list[tuple[int, int]]  # play writes this stretch's here


@dataclass(frozen=True, eq=False)
class Piece(Document):
    """A whole book, in which only some mentions are anaphors. They can link to any earlier one.

    The gold ends where the piece does, so rewards are those of a book that ended there.
    """

    turn: Turn = field(kw_only=True, repr=False)


def cuts_of(book: Document, size: int) -> list[int]:
    """The tokens at which to cut, for even pieces of about `size` gold mentions at most."""
    mentions = book.mentions
    count = -(-len(mentions) // size)
    starts = (mentions[k * len(mentions) // count].start for k in range(1, count))
    return sorted({0, *starts, len(book.tokens)})


def pieces_of(book: Document, mentions: tuple[Span, ...], cuts: Sequence[int]) -> Iterator[Piece]:
    """Each piece starts from the merges of those before it, so play it before taking the next."""
    text = {column.name: getattr(book, column.name) for column in fields(Document) if column.init}
    merged, starts = np.empty((0, 2), np.int64), [span.start for span in mentions]
    for start, end in pairwise(cuts):
        turn = Turn(
            Span(start, end), mentions, range(*np.searchsorted(starts, [start, end])), merged, []
        )
        text["clusters"] = [[s for s in cluster if s.start < end] for cluster in book.clusters]
        yield Piece(**text, turn=turn)
        merged = np.concatenate([merged, np.array(turn.taken, np.int64).reshape(-1, 2)])
