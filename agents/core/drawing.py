"""Whole clusterings, drawn from a policy's own probabilities. No gold is read.

A clustering is a row of labels, one for each mention. Mentions of one cluster have the same label,
and a dropped mention has -1.
"""

import numpy as np

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.loop import sampler, start
from clustercoref.agents.core.memory import give_memory
from clustercoref.agents.core.scores import scores_of
from clustercoref.envs.core.dynamics import DROPPED, Ints, Reals
from clustercoref.envs.core.games import Games
from clustercoref.terminal import progress

_LONG = 5000  # mentions, from which it shows its progress


def draw(document: EncodedDocument, draws: int, seed: int) -> Ints:
    """[draws, mentions]: the clusterings of so many games with sampled actions."""
    document = document._replace(gold=document.gold.without_clusters())
    give_memory(episodes := start([document], 1), [document], document.encoded)
    games, sample = episodes.offers.fork().select([0] * draws), sampler(np.random.default_rng(seed))
    shown = progress(range(len(document.board.mentions)), "drawing", fewest=_LONG)
    while not games.done.all():
        next(shown, None)
        offers = games.offers
        games.step(sample(offers, scores_of(document.policy, document.encoded, offers)))
    return labels_of(games, len(document.board.mentions))


def labels_of(games: Games, mentions: int) -> Ints:
    """[games, mentions]: a cluster's label is the mention that leads it."""
    position, playing = games._position, games._playing
    labels = position.leaders[playing, :mentions].astype(np.int64)
    while ((above := np.take_along_axis(labels, labels, axis=1)) != labels).any():
        labels = above
    return np.where(position.marks[playing, :mentions] <= DROPPED, -1, labels)


def clusters_of(labels: Ints) -> list[list[int]]:
    """Lists of mentions, in the order of their first ones."""
    clusters: dict[int, list[int]] = {}
    for mention, label in enumerate(labels.tolist()):
        clusters.setdefault(label, []).append(mention)
    return [cluster for label, cluster in clusters.items() if label >= 0]


def agreement(labels: Ints, drawn: Ints) -> Reals:
    """[mentions]: the share of the draws in which each belongs to its cluster's entity.

    In a draw, that entity is the drawn cluster with most of the cluster's mentions, and of several
    such the one with the earliest.
    """
    room, agreeing = len(labels) + 1, np.zeros(len(labels))
    for other in drawn:
        kept = np.flatnonzero((labels >= 0) & (other >= 0))
        cells = labels[kept] * room + other[kept]
        distinct, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
        ranked = distinct[np.lexsort((firsts, -counts, distinct // room))]
        agreeing[kept] += np.isin(cells, ranked[np.diff(ranked // room, prepend=-1) > 0])
    shares: Reals = agreeing / len(drawn)
    return shares
