"""What most draws agree on, as the links of the game for the expected reward.

That game cannot start from the rewards alone. While clusters are small, one merge adds next to
nothing to a large entity's recall, so B³ would refuse even the likely ones.
"""

from collections import Counter

import numpy as np

from clustercoref.envs import Links
from clustercoref.envs.core.dynamics import Ints

SURE = 2.0  # a link's score, above any share of the draws
_LEAST_SHARE, _MAJORITY = 0.25, 0.5  # of the draws: for a doubtful link, and for a sure merge


def agreed_links(drawn: Ints) -> Links:
    """Sure links build the majority's clusters, and doubtful ones then join their first mentions.

    Sure ones lead to the mention before, and to the first in case a forced action breaks that
    chain. A first mention has a link to itself, which offers no merge but gives it a turn.
    """
    links = _drawn_links(drawn)
    firsts = _majority(drawn, links)
    ours, theirs = firsts[links.anaphors], firsts[links.antecedents]
    apart, own, (later, earlier) = ours != theirs, np.unique(firsts), _neighbours(firsts[None])
    return Links(
        np.r_[later, later, np.maximum(ours, theirs)[apart], own],
        np.r_[earlier, firsts[later], np.minimum(ours, theirs)[apart], own],
        np.r_[np.full(2 * len(later), SURE), links.scores[apart], np.zeros(len(own))],
    )


def _drawn_links(drawn: Ints) -> Links:
    """Each is scored by the share of the draws in which its two mentions corefer."""
    i, j = _neighbours(drawn)
    shares = np.mean([(labels[i] == labels[j]) & (labels[i] >= 0) for labels in drawn], axis=0)
    kept = shares >= _LEAST_SHARE
    return Links(i[kept], j[kept], shares[kept])


def _neighbours(clusterings: Ints) -> tuple[Ints, Ints]:
    """The distinct pairs of a mention and the one before it in its cluster."""
    mentions, order = clusterings.shape[1], clusterings.argsort(axis=1, kind="stable")
    ordered = np.take_along_axis(clusterings, order, axis=1)
    follows = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)
    keys = np.unique(order[:, 1:][follows] * mentions + order[:, :-1][follows])
    return np.divmod(keys, max(mentions, 1))


def _majority(drawn: Ints, links: Links) -> Ints:
    """[mentions]: the first mention of each one's cluster.

    The surest link comes first. It joins two clusters if the pairs across them corefer in half of
    the draws, on average.
    """
    draws, mentions = drawn.shape
    numbered = np.where(drawn < 0, -1, drawn + mentions * np.arange(draws)[:, None])
    # For each cluster: its mentions, and how many of them each drawn cluster has.
    members = [[mention] for mention in range(mentions)]
    overlaps = [Counter(own[own >= 0].tolist()) for own in numbered.T]
    cluster_of, tried = list(range(mentions)), set()
    order = np.argsort(-links.scores, kind="stable")
    for ends in zip(links.anaphors[order].tolist(), links.antecedents[order].tolist(), strict=True):
        small, large = sorted((cluster_of[end] for end in ends), key=lambda k: len(members[k]))
        if small == large or (small, large) in tried:  # a book's two heroes share many links
            continue
        tried.add((small, large))
        agreeing = sum(count * overlaps[large].get(k, 0) for k, count in overlaps[small].items())
        if agreeing >= _MAJORITY * draws * len(members[small]) * len(members[large]):
            for mention in members[small]:
                cluster_of[mention] = large
            members[large] += members[small]
            overlaps[large].update(overlaps[small])
    _, firsts, labels = np.unique(cluster_of, return_index=True, return_inverse=True)
    return firsts[labels]
