"""From an epoch's documents to its batches, with each book cut into pieces."""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice

from clustercoref.agents import BatchPolicy, evaluating
from clustercoref.agents.core.encoding import mentions_in, read_text
from clustercoref.agents.core.model import detector_of, in_language_of
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.pieces import cuts_of, pieces_of
from clustercoref.agents.networks.pruning import ALL_PAIRS_UP_TO
from clustercoref.document import Document, in_text_order
from clustercoref.errors import InputError

_PIECE_SIZE = 500  # mentions


class Batches:
    """Each is made when it is asked for, since a piece goes on from the play before it."""

    def __init__(
        self,
        policy: BatchPolicy,
        documents: Sequence[Document],
        size: int,
        piece_size: int | None,
        supervised: bool,
        gather_below: int = 0,
    ) -> None:
        cuts = [cuts_for(policy, document, piece_size) for document in documents]
        self._sources = [
            _parts(policy, document, its, supervised)
            for document, its in zip(documents, cuts, strict=True)
        ]
        lengths = [len(document.tokens) for document in documents]
        counts = {n: len(its) - 1 for n, its in enumerate(cuts)}
        short = [n for n, count in counts.items() if count == 1 and lengths[n] < gather_below]
        for number in short:
            del counts[number]
        # The two kinds of batch are mixed by the places of their documents in the draw.
        kinds = _by_count(counts, size), _by_length(short, lengths, gather_below)
        self._plan = list(merge(*kinds, key=max))

    def __len__(self) -> int:
        return len(self._plan)

    def __iter__(self) -> Iterator[list[Document]]:
        return ([next(self._sources[number]) for number in batch] for batch in self._plan)


def _by_count(parts: dict[int, int], size: int) -> Iterator[list[int]]:
    """A batch has the next part of each of the first documents that have any left."""
    while batch := list(islice(parts, size)):
        yield batch
        for number in batch:
            parts[number] -= 1
            if not parts[number]:
                del parts[number]


def _by_length(short: list[int], lengths: list[int], tokens: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for number in short:
        batch.append(number)
        if number == short[-1] or sum(lengths[n] for n in batch) >= tokens:
            yield batch
            batch = []


def cuts_for(policy: BatchPolicy, document: Document, piece_size: int | None) -> list[int]:
    if piece_size and not policy.trains_in_pieces:
        raise InputError(f"{type(policy).__name__} does not train in pieces; leave piece_size out")
    if not policy.trains_in_pieces or len(document.mentions) <= (piece_size or ALL_PAIRS_UP_TO):
        return [0, len(document.tokens)]
    return cuts_of(document, piece_size or _PIECE_SIZE)


def _parts(
    policy: BatchPolicy, document: Document, cuts: list[int], supervised: bool
) -> Iterator[Document]:
    document, detector = in_language_of(policy, document), detector_of(policy)
    if len(cuts) == 2:
        yield document
        return
    with evaluating(policy):
        book = read_text(policy, Passage.of(document), None)
        found = mentions_in(book, document, detector)
    mentions = in_text_order({*found, *document.mentions}) if supervised else found
    yield from pieces_of(document, mentions, cuts, book.outputs)
