"""Whole clusterings, drawn from a policy's own probabilities. No gold is read.

A clustering is a row of labels, one for each mention. Mentions of one cluster have the same label,
and a dropped mention has -1.
"""

import numpy as np

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.loop import LONG, game_without_gold, sampler
from clustercoref.agents.core.scores import scores_of
from clustercoref.envs.core.dynamics import Ints, Reals
from clustercoref.terminal import progress

# A draw builds on its own slips, which in a long text add up until they blur its entities. So past
# so many mentions the scores are multiplied, by up to this factor.
_SHORT, _SHARPEST = 500, 2


def draw(document: EncodedDocument, draws: int, seed: int) -> Ints:
    """[draws, mentions]: the clusterings of so many games with sampled actions."""
    games = game_without_gold(document).select([0] * draws)
    sample, mentions = sampler(np.random.default_rng(seed)), len(document.board.mentions)
    sharpness = np.clip(np.cbrt(mentions / _SHORT), 1, _SHARPEST)
    shown = progress(range(mentions), "drawing", fewest=LONG)
    while not games.done.all():
        next(shown, None)
        offers = games.offers
        games.step(sample(offers, sharpness * scores_of(document.policy, document.encoded, offers)))
    return games._labels(mentions)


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
