"""Beam search for the episode that a policy finds likeliest. It reads no gold."""

from dataclasses import replace

import numpy as np

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.loop import start
from clustercoref.agents.core.memory import first_memories, next_memories
from clustercoref.agents.core.scores import scores_of
from clustercoref.envs import Offers


def beam_search(document: EncodedDocument, width: int) -> Offers:
    """The last offers of the best game."""
    policy, encoded = document.policy, document.encoded
    games, totals = start([document], 1).offers.fork(), np.zeros(1)
    memory = first_memories(policy, [encoded], 1)
    while games.offers.counts.any():
        offers = replace(games.offers, memory=memory)
        scores = scores_of(policy, encoded, offers)
        sums = totals[:, None] + scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        best = np.argsort(-sums, axis=None, kind="stable")[: min(width, np.isfinite(sums).sum())]
        parents, actions = np.divmod(best, sums.shape[1])
        totals, games = sums.ravel()[best], games.select(parents)
        games.step(actions)
        memory = next_memories(policy, encoded, offers[parents], actions)
    return games.offers[:1]
