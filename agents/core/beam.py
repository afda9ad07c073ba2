"""Beam search for the episode that a policy finds likeliest. It reads no gold."""

from dataclasses import replace

import numpy as np

from clustercoref.agents.core.rollouts import (
    Reading,
    first_memories,
    next_memories,
    scores_of,
    start,
)
from clustercoref.envs import Offers


def beam_search(reading: Reading, width: int) -> Offers:
    """The last offers of the best game."""
    policy, player, _, _, encoded = reading
    games, totals = start([reading], 1).offers.fork(), np.zeros(1)
    memory = first_memories(player, [encoded], 1)
    while games.offers.counts.any():
        offers = replace(games.offers, memory=memory)
        scores = scores_of(policy, player, encoded, offers)
        sums = totals[:, None] + scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        best = np.argsort(-sums, axis=None, kind="stable")[: min(width, np.isfinite(sums).sum())]
        parents, actions = np.divmod(best, sums.shape[1])
        totals, games = sums.ravel()[best], games.select(parents)
        games.step(actions)
        memory = next_memories(player, encoded, offers[parents], actions)
    return games.offers[:1]
