"""Matching a response's mentions to the key's by their head words, as the CorefUD scorer does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clustercoref.document import Clusters, Document, Span
from clustercoref.errors import warn
from clustercoref.features.heads import syntactic_head

MATCHES = ("exact", "head")
_MOST_CELLS = 4_000_000  # of one table for a whole document


class _Mention(NamedTuple):
    span: Span
    head: int


def matched_by_head(
    key: Document, response: Clusters, singletons: str, heads: Iterable[tuple[Span, int]] = ()
) -> Clusters:
    """The response, with each mention that has a key mention's head put in that one's place.

    Mentions with the same words and head match first. The others that share a head are paired one
    to one, so that they cover the most of the key's mentions. The response's own `heads` count only
    against a key that states heads too.
    """
    stated = dict(key.heads)
    gold = _with_heads(key.clusters, stated, key, singletons)
    found = _with_heads(response, stated and stated | dict(heads), key, singletons)

    in_key, in_response = ({m for cluster in side for m in cluster} for side in (gold, found))
    wanted, offered = sorted(in_key - in_response), sorted(in_response - in_key)

    # A key's span under another head is turned around, so that it equals none of the key's.
    taken = {mention.span for mention in in_key}
    places = {m: Span(*m.span[::-1]) for m in offered if m.span in taken}
    # How the solver breaks a tie depends on the whole table, so it gets the CorefUD scorer's.
    if len(wanted) * len(offered) <= _MOST_CELLS:
        places.update(_paired(wanted, offered))
    else:
        rivals = _by_head(offered)
        for head, rows in _by_head(wanted).items():
            places.update(_paired([wanted[i] for i in rows], [offered[j] for j in rivals[head]]))
    return tuple(tuple(places.get(m, m.span) for m in cluster) for cluster in found)


def warn_of_unstated_heads(key: Iterable[Document]) -> None:
    """Against such a key, the CorefUD scorer marks down even a perfect response with true heads."""
    if any(document.conllu and document.clusters and not document.heads for document in key):
        warn(
            "the gold CoNLL-U states no heads, so the CorefUD scorer would take each mention's "
            "first word; for the head-match scores that clustercoref gives, put that scorer's key "
            "through `clustercoref convert`"
        )


def _paired(wanted: list[_Mention], offered: list[_Mention]) -> Iterator[tuple[_Mention, Span]]:
    import numpy as np  # both are slow to import
    from scipy.optimize import linear_sum_assignment

    costs, rivals = np.zeros((len(wanted), len(offered))), _by_head(offered)
    for i, (span, head) in enumerate(wanted):
        for j in rivals[head]:
            costs[i, j] = -_covered(span, offered[j].span)
    for i, j in zip(*linear_sum_assignment(costs), strict=True):
        if costs[i, j]:
            yield offered[j], wanted[i].span


def _by_head(mentions: list[_Mention]) -> defaultdict[int, list[int]]:
    indices = defaultdict(list)
    for index, mention in enumerate(mentions):
        indices[mention.head].append(index)
    return indices


def _with_heads(
    clusters: Clusters, stated: dict[Span, int], parsed: Document, singletons: str
) -> list[list[_Mention]]:
    return [
        [_Mention(s, stated[s] if s in stated else syntactic_head(parsed, s)) for s in cluster]
        for cluster in clusters
        if singletons == "keep" or len(cluster) > 1
    ]


def _covered(span: Span, by: Span) -> float:
    return (min(span.end, by.end) - max(span.start, by.start)) / (span.end - span.start)
