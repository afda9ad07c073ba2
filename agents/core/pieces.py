"""Training takes a book a piece at a time, so that no gradient's graph spans the whole of it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from clustercoref.agents.core.passage import Passage, Piece
from clustercoref.document import Document, Span


def cuts_of(book: Document, size: int) -> list[int]:
    """The tokens at which to cut, for even pieces of about `size` gold mentions at most."""
    mentions = book.mentions
    count = -(-len(mentions) // size)
    starts = (mentions[k * len(mentions) // count].start for k in range(1, count))
    return sorted({0, *starts, len(book.tokens)})


def pieces_of(
    book: Document,
    mentions: tuple[Span, ...],
    cuts: Sequence[int],
    outputs: Mapping[object, Any] | None = None,
) -> Iterator[Passage]:
    """Each piece starts from the merges of those before it, so play it before taking the next.

    Its anaphors can link to any earlier mention. Its gold ends where it does, so its rewards are
    those of a book that ended there.
    """
    whole, merged = Passage.of(book), np.empty((0, 2), np.int64)
    entities: dict[int, Any] = {}
    for start, end in pairwise(cuts):
        piece = Piece(range(start, end), mentions, merged, [], outputs or {}, entities)
        clusters = [[span for span in cluster if span.start < end] for cluster in book.clusters]
        yield whole.with_piece(piece).with_clusters(clusters)
        merged = np.concatenate([merged, np.array(piece.taken, np.int64).reshape(-1, 2)])
