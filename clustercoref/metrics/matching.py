"""Matching a response's mentions to the key's, as the CorefUD scorer does."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from clustercoref.document import Clusters, Document, Span
from clustercoref.errors import warn
from clustercoref.features.heads import syntactic_head
from clustercoref.formats.conllu import read_again

MATCHES = ("exact", "head")
_MOST_CELLS = 4_000_000  # of one table for a whole document

# A place that is the same on both sides, whatever empty nodes they have. Word 7 is (7, 0, 0), the
# first empty node after it is (7, 1, 1), and one that opens the sentence before it is (7, -1, 1).
_Node = tuple[int, int, int]


class _Mention(NamedTuple):
    order: tuple[_Node, _Node, int]  # its first and last nodes, and their number
    span: Span
    nodes: frozenset[_Node]
    head: _Node
    # Of a zero: the first word of its sentence, and its head's (parent, relation) pairs.
    sentence: int | None = None
    parents: frozenset[tuple[str, str]] = frozenset()


def matched(key: Document, response: Document, singletons: str, match: str = "exact") -> Clusters:
    """The response's clusters, where a mention has the span of the key's that it matches, if any.

    Zeros are paired first, by their dependencies. Then mentions match if they have the same nodes
    and, under head match, the same head. There the others that share a head are paired too, so
    that they cover the most of the key's mentions.
    """
    if match == "exact" and not any(side.empty_nodes or side.parts for side in (key, response)):
        return response.clusters
    gold, found = _Side(key, key, response), _Side(response, key, response)
    entities = gold.clusters(singletons, gold, {})
    # A response without heads is not marked down for that, unless its zeros depend on them.
    known = {} if response.empty_nodes else {m.nodes: m.head for m in chain(*entities)}
    clusters = found.clusters(singletons, gold, known)
    wanted, offered = sorted(chain(*entities)), sorted(chain(*clusters))

    def identity(mention: _Mention) -> Hashable:
        return mention.nodes, match == "head" and mention.head

    zeros = ([m for m in side if m.sentence is not None] for side in (wanted, offered))
    places = dict(_paired(next(zeros), next(zeros), attrgetter("sentence"), _zero_weight))
    taken = set(places.values())
    same = {identity(m): m.span for m in wanted if m.span not in taken}
    for mention in offered:
        if mention.span not in places and identity(mention) in same:
            places[mention.span] = same.pop(identity(mention))
    if match == "head":
        taken = set(places.values())
        wanted = [m for m in wanted if m.span not in taken]
        offered = [m for m in offered if m.span not in places]
        places.update(_paired(wanted, offered, attrgetter("head"), _covered))
    # An unmatched span is turned around, so that it equals none of the key's.
    return tuple(
        tuple(places.get(m.span) or Span(*m.span[::-1]) for m in cluster) for cluster in clusters
    )


class _Side:
    """The key or the response, in nodes."""

    def __init__(self, document: Document, key: Document, response: Document) -> None:
        self.document, self.nodes = document, _nodes(document)
        self.token_of = {node: token for token, node in enumerate(self.nodes)}
        # Against a side with zeros, a mention has the empty nodes inside it even where they are no
        # tokens. A format that cannot hold them has the other side's.
        self._between: list[_Node] = []
        if not document.empty_nodes and (key.empty_nodes or response.empty_nodes):
            whole = read_again(document, zeros=True) or (key if key.empty_nodes else response)
            self._between = sorted(node for node in _nodes(whole) if node[1])

    def clusters(
        self, singletons: str, key: "_Side", known: dict[frozenset[_Node], _Node]
    ) -> list[list[_Mention]]:
        """The response's own heads count only against a key that states heads too."""
        document, parts_of = self.document, dict(self.document.parts)
        stated = dict(document.heads) if key.document.heads else {}
        empty = {self.nodes[node.token]: node for node in document.empty_nodes}

        def mention(span: Span) -> _Mention:
            parts = parts_of.get(span, (span,))
            nodes = frozenset(chain.from_iterable(map(self._nodes_in, parts)))
            if span in stated:
                head = self.nodes[stated[span]]
            else:
                head = known.get(nodes) or key.head_of(self.nodes[slice(*parts[0])])
            made = _Mention((min(nodes), max(nodes), len(nodes)), span, nodes, head)
            if head not in empty:
                return made
            _, id, enhanced = empty[head]
            pairs = (pair.partition(":")[::2] for pair in enhanced.split("|") if pair != "_")
            sentence = head[0] - max(int(id.partition(".")[0]) - 1, 0)
            return made._replace(sentence=sentence, parents=frozenset(pairs))

        scored = (c for c in document.clusters if singletons == "keep" or len(c) > 1)
        return [list(map(mention, cluster)) for cluster in scored]

    def head_of(self, run: list[_Node]) -> _Node:
        if not (tokens := [self.token_of[node] for node in run if node in self.token_of]):
            return run[0]
        return self.nodes[syntactic_head(self.document, Span(min(tokens), max(tokens) + 1))]

    def _nodes_in(self, span: Span) -> list[_Node]:
        run, between = self.nodes[span.start : span.end], self._between
        return run + between[bisect(between, run[0]) : bisect(between, run[-1])]


def _nodes(document: Document) -> list[_Node]:
    """By token."""
    nodes = [(word, 0, 0) for word in range(len(document.tokens) - len(document.empty_nodes))]
    for earlier, (token, id, _) in enumerate(document.empty_nodes):
        follows, number = map(int, id.split("."))
        word = token - earlier
        nodes.insert(token, (word - 1, 1, number) if follows else (word, -1, number))
    return nodes


def warn_of_unstated_heads(key: Iterable[Document]) -> None:
    """Against such a key, the CorefUD scorer marks down even a perfect response with true heads."""
    if any(document.conllu and document.clusters and not document.heads for document in key):
        warn(
            "the gold CoNLL-U states no heads, so the CorefUD scorer would take each mention's "
            "first word; for the head-match scores that clustercoref gives, put that scorer's key "
            "through `clustercoref convert`"
        )


def _paired(
    wanted: list[_Mention],
    offered: list[_Mention],
    group: Callable[[_Mention], Hashable],
    weight: Callable[[_Mention, _Mention], float],
) -> Iterator[tuple[Span, Span]]:
    """An offered span and a wanted one of its group, one to one, for the highest total weight."""
    if not (wanted and offered):
        return
    import numpy as np  # both are slow to import
    from scipy.optimize import linear_sum_assignment

    rivals = _grouped(offered, group)
    # How the solver breaks a tie depends on the whole table, so it gets the CorefUD scorer's.
    if len(wanted) * len(offered) > _MOST_CELLS and len(groups := _grouped(wanted, group)) > 1:
        for name, rows in groups.items():
            sides = [wanted[i] for i in rows], [offered[j] for j in rivals[name]]
            yield from _paired(*sides, group, weight)
        return
    costs = np.zeros((len(wanted), len(offered)))
    for i, mention in enumerate(wanted):
        for j in rivals[group(mention)]:
            costs[i, j] = -weight(mention, offered[j])
    for i, j in zip(*linear_sum_assignment(costs), strict=True):
        if costs[i, j]:
            yield offered[j].span, wanted[i].span


def _grouped(
    mentions: list[_Mention], group: Callable[[_Mention], Hashable]
) -> defaultdict[Hashable, list[int]]:
    indices = defaultdict(list)
    for index, mention in enumerate(mentions):
        indices[group(mention)].append(index)
    return indices


def _covered(mention: _Mention, by: _Mention) -> float:
    return len(mention.nodes & by.nodes) / len(mention.nodes)


def _zero_weight(one: _Mention, other: _Mention) -> float:
    ours, theirs = ({parent for parent, _ in zero.parents} for zero in (one, other))
    return 10 * _f1(one.parents, other.parents) + _f1(ours, theirs)


def _f1(one: Set[Hashable], other: Set[Hashable]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
