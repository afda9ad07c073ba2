"""Matching a response's mentions to the key's by their head words, as the CorefUD scorer does."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from clustercoref.document import Clusters, Document, Span
from clustercoref.traits.heads import syntactic_head

MATCHES = ("exact", "head")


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
    from scipy.optimize import linear_sum_assignment  # slow to import

    stated = dict(key.heads)
    gold = _with_heads(key.clusters, stated, key, singletons)
    found = _with_heads(response, stated and stated | dict(heads), key, singletons)

    in_key, in_response = ({m for cluster in side for m in cluster} for side in (gold, found))
    by_head: defaultdict[int, tuple[list[_Mention], list[_Mention]]] = defaultdict(lambda: ([], []))
    for mention in sorted(in_key ^ in_response):
        by_head[mention.head][mention in in_response].append(mention)

    # A key's span under another head is turned around, so that it equals none of the key's.
    taken = {mention.span for mention in in_key}
    places = {m: Span(*m.span[::-1]) for m in in_response - in_key if m.span in taken}
    for wanted, offered in filter(all, by_head.values()):
        costs = [[-_covered(one.span, other.span) for other in offered] for one in wanted]
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        places |= {offered[j]: wanted[i].span for i, j in pairs}
    return tuple(tuple(places.get(m, m.span) for m in cluster) for cluster in found)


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
