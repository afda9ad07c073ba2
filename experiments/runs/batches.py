"""From an epoch's documents to its batches, with each book cut into pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from clustercoref.agents import Policy, evaluating
from clustercoref.agents.networks.layouts import ALL_PAIRS_UP_TO
from clustercoref.agents.playing.model import detector_of, in_language_of
from clustercoref.agents.playing.pieces import cuts_of, pieces_of
from clustercoref.agents.playing.policy import gold_and_found
from clustercoref.document import Document
from clustercoref.envs.core.boards import find_mentions
from clustercoref.errors import InputError

_PIECE_SIZE = 500  # mentions


class Batches:
    """Each is made when it is asked for, since a piece goes on from the play before it."""

    def __init__(
        self,
        policy: Policy,
        documents: Sequence[Document],
        size: int,
        piece_size: int | None,
        supervised: bool,
    ) -> None:
        cuts = [cuts_for(policy, document, piece_size) for document in documents]
        self._sources = [
            _parts(policy, document, its, supervised)
            for document, its in zip(documents, cuts, strict=True)
        ]
        # A batch has the next part of each of the first documents that have any left.
        left = {number: len(its) - 1 for number, its in enumerate(cuts)}
        self._plan: list[list[int]] = []
        while left:
            self._plan.append([number for number, _ in zip(left, range(size), strict=False)])
            for number in self._plan[-1]:
                left[number] -= 1
                if not left[number]:
                    del left[number]

    def __len__(self) -> int:
        return len(self._plan)

    def __iter__(self) -> Iterator[list[Document]]:
        return ([next(self._sources[number]) for number in batch] for batch in self._plan)


def cuts_for(policy: Policy, document: Document, piece_size: int | None) -> list[int]:
    if piece_size and not policy.trains_in_pieces:
        raise InputError(f"{type(policy).__name__} does not train in pieces; leave piece_size out")
    most_whole = piece_size or (ALL_PAIRS_UP_TO if policy.trains_in_pieces else inf)
    if len(document.mentions) <= most_whole:
        return [0, len(document.tokens)]
    return cuts_of(document, piece_size or _PIECE_SIZE)


def _parts(
    policy: Policy, document: Document, cuts: list[int], supervised: bool
) -> Iterator[Document]:
    # An update knows a document by its tuple of tokens, so no two may share one.
    document = replace(in_language_of(policy, document), tokens=(*document.tokens,))
    if len(cuts) == 2:
        yield document
        return
    with evaluating(policy):
        detector = detector_of(policy)
        found = (
            gold_and_found(policy, document) if supervised else find_mentions(document, detector)
        )
    yield from pieces_of(document, found, cuts)
