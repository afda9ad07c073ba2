"""Where two clusterings of one document differ, and which of them is right there."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from clustercoref.document import Clusters, Span
from clustercoref.envs import Trajectory
from clustercoref.errors import InputError


class Difference(NamedTuple):
    """Two groups of mentions that one side joins and the other keeps apart."""

    joiner: int  # 0 or 1
    groups: tuple[list[Span], list[Span]]
    coreferent_pairs: int  # across the groups, by the gold

    @property
    def pairs(self) -> int:
        return len(self.groups[0]) * len(self.groups[1])

    @property
    def right(self) -> int | None:
        """The side that most of the pairs agree with."""
        if 2 * self.coreferent_pairs == self.pairs:
            return None
        return self.joiner if 2 * self.coreferent_pairs > self.pairs else 1 - self.joiner


def check_same_document(first: Trajectory, second: Trajectory) -> None:
    one, other = first.document, second.document
    if one.tokens != other.tokens:
        raise InputError(f"the trajectories are of different texts, {one.id!r} and {other.id!r}")
    if one.clusters != other.clusters:
        raise InputError(f"the trajectories have different gold clusters for {one.id!r}")


def differences(first: Clusters, second: Clusters, gold: Clusters) -> list[Difference]:
    """Each piece that one side splits off a cluster of the other, against that cluster's largest
    piece. Those with the most pairs at stake come first."""
    entity_of = _labels(gold)
    found = []
    for joiner, (joined, split) in enumerate([(first, second), (second, first)]):
        for largest, piece in _pieces(joined, _labels(split)):
            entities = Counter(entity_of[span] for span in largest if span in entity_of)
            coreferent = sum(entities[entity_of[span]] for span in piece if span in entity_of)
            found.append(Difference(joiner, (piece, largest), coreferent))
    return sorted(found, key=lambda difference: -difference.pairs)


def _labels(clusters: Clusters) -> dict[Span, int]:
    return {span: i for i, cluster in enumerate(clusters) for span in cluster}


def _pieces(clusters: Clusters, labels: dict[Span, int]) -> Iterator[tuple[list[Span], list[Span]]]:
    for cluster in clusters:
        pieces = defaultdict(list)
        for span in cluster:
            pieces[labels.get(span, span)].append(span)
        largest, *others = sorted(pieces.values(), key=len, reverse=True)
        yield from ((largest, piece) for piece in others)
