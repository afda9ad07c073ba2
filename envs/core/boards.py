"""What games are played on. There is no gold on a board."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clustercoref.document import Document, Span, as_span, in_text_order
from clustercoref.envs.core.cluster_features import Leaves
from clustercoref.envs.core.dynamics import Ints
from clustercoref.envs.core.links import Links, default_links
from clustercoref.features.mentions import MentionTraits, mention_traits
from clustercoref.features.pairs import Records, mention_records

Detector = Callable[[Document], Iterable[tuple[int, int]]]
AnyLinks = Iterable[tuple[int, int, float]]


class Prepared(NamedTuple):
    """What a policy's `prepare` gives: links, with the encoding that they come from.

    It serves wherever links do, and the encoding then reaches `features` as `offers.encoded`.
    """

    links: AnyLinks | None
    encoded: Any = None
    join: Callable[[Sequence[Any]], Any] | None = None  # makes one of several documents' encodings


class Memo(dict[Any, Any]):
    """What others have computed of a text, to live as long as its games. A copy starts empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()


@dataclass(frozen=True, eq=False)
class Board:
    document: Document  # without its clusters
    mentions: tuple[Span, ...]
    links: Links
    prepared: Prepared | None = None
    memo: Memo = field(default_factory=Memo)
    # [merges, 2]: pairs of mentions whose clusters are joined before the first step
    merged: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    ends_at: int | None = None  # the mentions from here on are neither played nor scored

    @classmethod
    def of(
        cls,
        document: Document,
        mentions: Iterable[tuple[int, int]],
        links: AnyLinks | Prepared | None,
    ) -> "Board":
        prepared = links if isinstance(links, Prepared) else None
        links = links.links if isinstance(links, Prepared) else links
        spans, text = tuple(map(as_span, mentions)), document.without_clusters()
        document.check_spans(spans)
        if links is None:
            spans = in_text_order(spans)
            links = default_links(text, spans)
        links = Links.of(links)
        links.check(len(spans))
        return cls(text, spans, links, prepared)

    def resumed(self, anaphors: range, merged: Ints) -> "Board":
        """A game that is under way, and has only these anaphors left."""
        old = self.links
        kept = slice(*old.anaphors.searchsorted([anaphors.start, anaphors.stop]))
        links = Links(old.anaphors[kept], old.antecedents[kept], old.scores[kept])
        return replace(self, links=links, merged=merged, ends_at=anaphors.stop)

    @property
    def scored(self) -> tuple[Span, ...]:
        return self.mentions[: self.ends_at]

    @cached_property
    def traits(self) -> MentionTraits:
        return mention_traits(self.document, self.mentions)


class Boards(list[Board]):
    """Several boards, with their mentions laid end to end for the kernels."""

    def __init__(self, boards: Sequence[Board]) -> None:
        super().__init__(boards)
        self.sizes = np.array([len(board.mentions) for board in boards], np.int64)
        self.starts = self.sizes.cumsum() - self.sizes
        self.memo = Memo()

    @cached_property
    def encoded(self) -> Any:
        """The encodings that came with the links, as one. None unless all came with one."""
        prepared = [board.prepared for board in self if board.prepared]
        if len(prepared) < len(self):
            return None
        first, encodings = prepared[0], [each.encoded for each in prepared]
        return first.join(encodings) if first.join and len(self) > 1 else first.encoded

    @cached_property
    def records(self) -> Records:
        return np.concatenate([mention_records(board.traits) for board in self])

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
    return in_text_order({Span(*span) for span in detector(document.without_clusters())})
