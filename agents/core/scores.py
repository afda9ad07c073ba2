"""Asking a policy for its scores, and checking them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.agents.core.model import can_drop
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.envs import Offers, State
from clustercoref.errors import InputError

Scores = NDArray[np.float64]


def scores_of(policy: BatchPolicy, encoded: Any, offers: Offers) -> Scores:
    """A policy is never shown a game that is over."""
    if not np.count_nonzero(offers.done):
        return checked_scores(policy, policy.scores(encoded, offers), offers)
    live, scores = ~offers.done, np.where(offers.action_mask, 0, -np.inf)
    scores[live] = scores_of(policy, encoded, offers[live])
    return scores


def checked_scores(policy: BatchPolicy, given: Any, offers: Offers) -> Scores:
    """[rows, actions], with -inf for masked actions."""

    def refuse(cause: str) -> InputError:
        document = State(offers, 0).document
        return InputError(f"{type(policy).__name__}.scores {cause} (document {document.id!r})")

    try:
        scores = as_array(given)
    except (TypeError, ValueError):
        raise refuse(f"gave a {type(given).__name__} that is not a table of numbers") from None
    if scores.shape != offers.action_mask.shape:
        raise refuse(
            f"gave the shape {scores.shape}, not {offers.action_mask.shape}: a row for each game, "
            "with one score for pass and then `offers.width` for the merges"
            + ", and one for drop"
            * can_drop(policy)
        )
    scores = np.where(offers.action_mask, scores, -np.inf)
    if not np.isfinite(scores.max(axis=1)).all():
        raise refuse(
            "gave a NaN"
            if np.isnan(scores).any()
            else "gave an infinite best score; only an action to rule out may score -inf"
        )
    return scores


def as_array(given: Any) -> Scores:
    """Of a list, an array, or a tensor on any device."""
    plain = given.detach().cpu().double().numpy() if hasattr(given, "detach") else given
    return np.asarray(plain, dtype=np.float64)
