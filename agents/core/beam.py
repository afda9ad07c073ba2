"""Beam search for the episode that a policy finds likeliest. It reads no gold."""

import numpy as np

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.loop import game_without_gold
from clustercoref.agents.core.scores import scores_of
from clustercoref.envs import Offers


def beam_search(document: EncodedDocument, width: int) -> Offers:
    """The last offers of the best game."""
    policy, encoded = document.policy, document.encoded
    games, totals = game_without_gold(document), np.zeros(1)
    while not games.done.all():
        scores = scores_of(policy, encoded, games.offers)
        sums = totals[:, None] + scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        best = np.argsort(-sums, axis=None, kind="stable")[: min(width, np.isfinite(sums).sum())]
        parents, actions = np.divmod(best, sums.shape[1])
        totals, games = sums.ravel()[best], games.select(parents)
        games.step(actions)
    return games.offers[:1]
