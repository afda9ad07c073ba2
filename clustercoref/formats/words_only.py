"""A CorefUD document as the other formats can hold it: each mention one run of words."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from clustercoref.document import TOKEN_COLUMNS, Clusters, Document, Span
from clustercoref.formats.conllu_rows import RELATIONS


def beyond_words(document: Document) -> Counter[str]:
    """Counts the labels that only CoNLL-U can hold."""
    empty, heads = {node.token for node in document.empty_nodes}, dict(document.heads)
    spans = document.mentions if empty else ()
    cells = document.labels.cells if document.labels else ()
    names = (pair.partition("=")[0] for _, cell in cells for pair in cell.split("|"))
    counts = Counter(f"{name} label(s)" for name in names if name in RELATIONS)
    ends_and_heads = ((span.start, span.end - 1, heads.get(span)) for span in spans)
    counts["mention(s) with a zero"] = sum(not empty.isdisjoint(nodes) for nodes in ends_and_heads)
    counts["discontinuous mention(s)"] = len(document.parts)
    return +counts


def words_only(document: Document) -> Document:
    """Without empty nodes, and with each discontinuous mention cut to the part with its head."""
    if not (document.parts or document.empty_nodes):
        return document
    empty = {node.token for node in document.empty_nodes}
    heads, parts_of = dict(document.heads), dict(document.parts)

    def cut(span: Span) -> Span:
        parts = sorted(parts_of.get(span, [span]), key=lambda p: heads.get(span) not in range(*p))
        runs = ([i for i in range(*part) if i not in empty] for part in parts)
        return next((Span(words[0], words[-1] + 1) for words in runs if words), Span(0, 0))

    ranks = document.labels.ranks if document.labels else range(len(document.clusters))
    in_file_order = (cluster for _, cluster in sorted(zip(ranks, document.clusters, strict=True)))
    clusters = _moved(in_file_order, cut)
    return without_empty_nodes(replace(document, clusters=clusters, parts=(), heads=()))


def without_empty_nodes(document: Document) -> Document:
    """A mention keeps its words, and is left out if it has none."""
    if not (empty := {node.token for node in document.empty_nodes}):
        return document
    before = list(accumulate((i not in empty for i in range(len(document.tokens))), initial=0))

    def moved(span: Span) -> Span:
        return Span(before[span.start], before[span.end])

    def of_words(column: Sequence[str]) -> tuple[str, ...]:
        return tuple(cell for i, cell in enumerate(column) if i not in empty)

    columns = {name: getattr(document, name) for name in TOKEN_COLUMNS}
    columns["dependencies"] = dependencies = list(document.dependencies or ())
    for start, end in document.sentences:
        for i, cell in enumerate(dependencies[start:end], start):
            if cell:
                governor, relation = cell.split(":", 1)
                dependencies[i] = f"{before[start + int(governor)] - before[start]}:{relation}"
    kept: dict[str, Any] = {
        name: of_words(column or ()) or None for name, column in columns.items()
    }
    return replace(
        document,
        **kept,
        tokens=of_words(document.tokens),
        sentences=tuple(span for span in map(moved, document.sentences) if span.start < span.end),
        clusters=_moved(document.clusters, moved),
        heads=tuple((moved(s), before[head]) for s, head in document.heads if head not in empty),
        parts=tuple((moved(span), tuple(map(moved, parts))) for span, parts in document.parts),
        empty_nodes=(),
    )


def _moved(clusters: Iterable[Iterable[Span]], place: Callable[[Span], Span]) -> Clusters:
    """Of the mentions that come to have the same span, the first cluster's stays."""
    seen: set[Span] = set()
    moved = []
    for cluster in clusters:
        spans = set(map(place, cluster)) - seen
        moved.append(tuple(span for span in spans if span.start < span.end))
        seen |= spans
    return tuple(moved)
