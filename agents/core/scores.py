"""Checking the scores that a policy gives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.released import Policy
from clustercoref.envs import Offers, State
from clustercoref.errors import InputError

Scores = NDArray[np.float64]


def checked_scores(policy: Policy, given: Any, offers: Offers) -> Scores:
    """[rows, 1 + width], with -inf for masked actions."""

    def refuse(cause: str) -> InputError:
        method = "scores" if isinstance(policy, BatchPolicy) else "action_scores"
        return fault(policy, method, State(offers, 0), cause)

    try:
        scores = as_array(given)
    except (TypeError, ValueError):
        raise refuse(f"gave a {type(given).__name__} that is not a table of numbers") from None
    if scores.shape != offers.action_mask.shape:
        raise refuse(
            f"gave the shape {scores.shape}, not {offers.action_mask.shape}: a row for each game, "
            "with one score for pass and then `offers.width` for the merges"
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
    plain = given if isinstance(given, np.ndarray | list) else getattr(given, "tolist", None)
    return np.asarray(plain() if callable(plain) else given, dtype=np.float64)


def fault(policy: Policy, method: str, state: State, cause: str) -> InputError:
    return InputError(f"{type(policy).__name__}.{method} {cause} (document {state.document.id!r})")
