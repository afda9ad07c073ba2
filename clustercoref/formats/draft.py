"""A document while a reader is still putting it together."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from operator import itemgetter, lt

from clustercoref.document import Document, EmptyNode, Span, TypedText
from clustercoref.errors import InputError, located, warn

MAX_MENTIONS, MAX_NESTING = 1_000_000, 200


@dataclass
class Draft:
    id: str
    place: str  # the file and line where the document begins
    tokens: list[str] = field(default_factory=list)
    sentences: list[Span] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    parses: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    genre: str | None = None
    heads: dict[Span, int] = field(default_factory=dict)
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    parts: dict[Span, tuple[Span, ...]] = field(default_factory=dict)
    conllu: str = ""
    typed: TypedText | None = None
    # In the order in which the labels first appear, which decides who keeps a repeated span.
    entities: defaultdict[Hashable, list[Span]] = field(default_factory=lambda: defaultdict(list))

    def end_sentence(self) -> None:
        start = self.sentences[-1].end if self.sentences else 0
        if start < len(self.tokens):
            self.sentences.append(Span(start, len(self.tokens)))

    def finish(self) -> Document:
        self.end_sentence()
        with located(self.place):
            self._check_limits()
            return Document(
                self.id,
                tuple(self.tokens),
                tuple(self.sentences),
                tuple(self._clusters_without_repeats()),
                tuple(self.speakers) or None,
                tuple(self.tags) or None,
                tuple(self.parses) or None,
                tuple(self.dependencies) or None,
                self.genre or None,
                tuple(self.heads.items()),
                self.conllu,
                typed=self.typed,
                empty_nodes=tuple(self.empty_nodes),
                parts=tuple(self.parts.items()),
            )

    def _check_limits(self) -> None:
        """Heads and writers take time in proportion to all mentions' words."""
        spans = [span for spans in self.entities.values() for span in spans]
        if len(spans) > MAX_MENTIONS:
            raise InputError(f"document {self.id!r} has over {MAX_MENTIONS:,} mentions; split it")
        starts, ends = (sorted(map(itemgetter(side), spans)) for side in (0, 1))
        if any(map(lt, starts[MAX_NESTING:], ends)):
            raise InputError(f"in document {self.id!r}, mentions nest over {MAX_NESTING} deep")

    def _clusters_without_repeats(self) -> list[tuple[Span, ...]]:
        seen: set[Span] = set()
        clusters = []
        for spans in self.entities.values():
            clusters.append(tuple(set(spans) - seen))
            seen.update(spans)
        if repeats := sum(map(len, self.entities.values())) - len(seen):
            warn(
                f"{self.place}: document {self.id!r} has {repeats} repeated span(s); "
                "each stays in the cluster that appears first"
            )
        return clusters
