"""What games are played on. There is no gold on a board."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from clustercoref.document import Document, Span, in_text_order
from clustercoref.envs.core.checks import whole_number
from clustercoref.envs.core.cluster_features import Leaves
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.links import Links, default_links
from clustercoref.errors import InputError
from clustercoref.features.mentions import MentionTraits, mention_traits
from clustercoref.features.pairs import Records

Detector = Callable[[Document], Iterable[tuple[int, int]]]
AnyLinks = Iterable[tuple[int, int, float]]


class Prepared(NamedTuple):
    """What a policy's `prepare` gives: links, with the encoding that they come from.

    It serves wherever links do, and the encoding then reaches `features` as `offers.encoded`.
    """

    links: AnyLinks | None
    encoded: Any = None
    join: Callable[[Sequence[Any]], Any] | None = None  # makes one of several documents' encodings


Linker = Callable[[Document, tuple[Span, ...]], AnyLinks | Prepared | None]


@dataclass(frozen=True, eq=False)
class Board:
    """A text, its mentions and their links."""

    document: Document  # without its clusters
    mentions: tuple[Span, ...]
    links: Links
    prepared: Prepared | None = None
    # [merges, 2]: pairs of mentions whose clusters are joined before the first step. A mention
    # that is paired with itself has been dropped.
    merged: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    begins_at: int = 0  # the mentions before it have had their steps
    ends_at: int | None = None  # the mentions from here on are neither played nor scored

    @classmethod
    def of(
        cls,
        document: Document,
        mentions: Iterable[tuple[int, int]],
        links: AnyLinks | Prepared | None,
    ) -> "Board":
        spans, text = as_spans(mentions), document.without_clusters()
        document.check_spans(spans)
        if links is None:  # nothing numbers the mentions yet
            spans = in_text_order(spans)
        given = links.links if isinstance(links, Prepared) else links
        checked = default_links(text, spans) if given is None else Links.of(given)
        checked.check(len(spans))
        prepared = links._replace(links=checked) if isinstance(links, Prepared) else None
        return cls(text, spans, checked, prepared)

    def resumed(self, anaphors: range, merged: Ints) -> "Board":
        """A game that is under way, and has only these anaphors left."""
        old = self.links
        kept = np.arange(*old.anaphors.searchsorted([anaphors.start, anaphors.stop]))
        kept = kept[old.antecedents[kept] < anaphors.stop]
        links = Links(old.anaphors[kept], old.antecedents[kept], old.scores[kept])
        return replace(
            self, links=links, merged=merged, begins_at=anaphors.start, ends_at=anaphors.stop
        )

    def with_clusters(self, clusters: Iterable[Iterable[int]], spans: Sequence[Span]) -> "Board":
        """Games start from these clusters of indices into `spans`, the mentions in any order."""
        groups, place = as_clusters(clusters), {span: i for i, span in enumerate(self.mentions)}
        for index, times in Counter(i for group in groups for i in group).items():
            if not 0 <= index < len(spans):
                raise InputError(
                    f"a cluster has {index}, which is outside the {len(spans)} mentions"
                )
            if times > 1:
                raise InputError(f"the clusters have mention {index} more than once")
        pairs = [pair for group in groups for pair in pairwise(place[spans[i]] for i in group)]
        return replace(self, merged=np.array(pairs, np.int64).reshape(-1, 2))

    @property
    def scored(self) -> tuple[Span, ...]:
        return self.mentions[: self.ends_at]

    @property
    def first_nodes(self) -> int:
        """How many nodes a game has before its first step."""
        return len(self.mentions) + int(np.count_nonzero(self.merged[:, 0] != self.merged[:, 1]))

    @cached_property
    def traits(self) -> MentionTraits:
        return mention_traits(self.document, self.mentions)


class Boards(list[Board]):
    """Several boards, with their mentions laid end to end for the kernels."""

    def __init__(self, boards: Sequence[Board]) -> None:
        super().__init__(boards)
        self.sizes = np.array([len(board.mentions) for board in boards], np.int64)
        self.starts = self.sizes.cumsum() - self.sizes

    @cached_property
    def encoded(self) -> Any:
        """The encodings that came with the links, as one. None unless all came with one."""
        prepared = [board.prepared for board in self if board.prepared]
        if len(prepared) < len(self):
            return None
        first, encodings = prepared[0], [each.encoded for each in prepared]
        if len(self) > 1 and first.join:
            return first.join(encodings)
        if any(encoded is not first.encoded for encoded in encodings):
            raise InputError("a batch of several documents needs a policy with a `join` method")
        return first.encoded

    @cached_property
    def records(self) -> Records:
        return np.concatenate([board.traits.records for board in self])

    @cached_property
    def leaves(self) -> Leaves:
        return Leaves.of([board.traits for board in self])

    @cached_property
    def without_syntax(self) -> "Boards":
        plain = [replace(board, document=board.document.without_syntax()) for board in self]
        same = all(a.document is b.document for a, b in zip(self, plain, strict=True))
        return self if same else Boards(plain)


def find_mentions(document: Document, detector: Detector | None) -> tuple[Span, ...]:
    """The gold spans by default. A detector gets the document without its clusters."""
    if detector is None:
        return document.mentions
    return in_text_order(set(as_spans(detector(document.without_clusters()))))


def as_spans(mentions: Iterable[tuple[int, int]]) -> tuple[Span, ...]:
    try:
        return tuple(
            ends if type(ends) is Span and type(ends[0]) is type(ends[1]) is int else _span(*ends)
            for ends in mentions
        )
    except TypeError as error:
        raise InputError(f"mentions must be (start, end): {error}") from error


def as_clusters(clusters: Iterable[Iterable[int]]) -> list[list[int]]:
    try:
        groups = [[whole_number("a mention's index", i) for i in group] for group in clusters]
    except TypeError as error:
        raise InputError(f"clusters must be lists of mentions' indices: {error}") from error
    if not all(groups):
        raise InputError("a cluster is empty")
    return groups


def _span(start: object, end: object) -> Span:
    return Span(whole_number("a mention's start", start), whole_number("a mention's end", end))
