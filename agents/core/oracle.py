"""The one policy that sees the gold."""

from collections.abc import Callable, Sequence

import numpy as np

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Clusters, Document, Span
from clustercoref.envs import Offers
from clustercoref.features.mentions import Ints


class Oracle(BatchPolicy[Ints]):
    """Merges by gold entity. It is the only policy whose `encode` is given the gold.

    It chooses among the candidates on offer, so its score is the ceiling that their pruning leaves.

    Args:
        gold: The clusters to follow in a document that has none.
        drop: Whether it plays the game with drop, and drops the mentions that the gold lacks.
    """

    def __init__(self, gold: Clusters = (), drop: bool = False) -> None:
        self._gold = tuple(map(tuple, gold))
        if drop:
            self.drop = True

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> Ints:
        return entities_of(document.clusters or self._gold, mentions)

    def scores(self, encoded: Ints, offers: Offers) -> np.ndarray:
        """A merge scores the share of its pairs of mentions that corefer, and pass one half.

        Drop scores 1 for a spurious mention, and 0 for any other.
        """
        return _coreferent_shares(encoded, 0 * offers.counts, offers)


def entities_of(gold: Clusters, mentions: Sequence[Span]) -> Ints:
    """A number for each mention's entity. A spurious mention has its own, below zero."""
    entity_of = {span: i for i, cluster in enumerate(gold) for span in cluster}
    return np.array([entity_of.get(span, ~i) for i, span in enumerate(mentions)], np.int64)


def oracle_scores(golds: Sequence[Document]) -> Callable[[Offers], np.ndarray]:
    """For a learner that asks the oracle about the games of these documents."""
    entities: list[Ints] = []

    def scores(offers: Offers) -> np.ndarray:
        if not entities:
            both = zip(golds, offers._boards, strict=True)
            entities.append(np.concatenate([entities_of(g.clusters, b.mentions) for g, b in both]))
        return _coreferent_shares(entities[0], offers._starts, offers)

    return scores


def _coreferent_shares(entities: Ints, starts: Ints, offers: Offers) -> np.ndarray:
    ours, theirs, counts = offers.pairs()
    firsts = starts.repeat(offers.counts).repeat(counts)
    corefer = entities[firsts + ours] == entities[firsts + theirs]
    scores = np.zeros(offers.action_mask.shape)
    scores[offers.action_mask] = 0.5
    right = np.add.reduceat(corefer, counts.cumsum() - counts, dtype=np.int64)
    scores[:, 1 : 1 + offers.width][offers.merge_mask] = right / counts
    if offers.action_mask.shape[1] > 1 + offers.width:
        droppable = offers.action_mask[:, -1]
        scores[droppable, -1] = entities[(starts + offers.current)[droppable]] < 0
    return scores
