"""From offers to observations."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.envs.core.cluster_features import CLUSTER_FEATURE_NAMES
from clustercoref.errors import InputError
from clustercoref.features.pairs import LINK_FEATURE_NAMES, PAIR_FEATURES, Floats

if TYPE_CHECKING:
    from clustercoref.envs.core.offers import Offers
    from clustercoref.envs.core.state import Features

Observation = dict[str, NDArray[Any]]
SURFACE_FEATURE_NAMES = ("is_pass", *LINK_FEATURE_NAMES, *CLUSTER_FEATURE_NAMES)
"""The name of each column of the default observation's `features`."""


def batched(function: Callable[..., Any]) -> Callable[..., Floats]:
    """Mark features that take `Offers` and give [rows, 1 + width, size], zero where masked.

    An environment calls them once for all of its games. Called with a `State`, they give that
    state's row per action, like any other features.
    """

    @wraps(function)
    def either(*positional: Any, **named: Any) -> Floats:
        from clustercoref.envs.core.state import State

        *owner, given = *positional, *named.values()
        if not isinstance(given, State):
            return np.asarray(function(*owner, given), np.float32)
        rows: Floats = either(*owner, given.offers)[0, : 1 + given.offers.counts[0]]
        return rows

    either.takes_offers = True  # type: ignore[attr-defined]
    return either


@batched
def surface_features(state: "Offers") -> Floats:
    """A row per action: a flag for pass, then features of the link and of the two clusters."""
    return _surface_features(state)


def _surface_features(offers: "Offers") -> Floats:
    rows = np.zeros((len(offers), 1 + offers.width, len(SURFACE_FEATURE_NAMES)), np.float32)
    rows[:, 0, 0] = 1
    offers._write_link_features(rows, (1, 1))
    offers._write_cluster_features(rows, (1, 1 + PAIR_FEATURES))
    return rows


def observe(offers: "Offers", features: "Features") -> Observation:
    """New arrays, with a row for each game and a slot for each action that the rules allow."""
    slots = 1 + max(offers._games._rules.max_candidates, offers.width)
    if features is surface_features:
        rows = _surface_features(offers)
    elif getattr(features, "takes_offers", False):
        given = features(offers)  # type: ignore[arg-type]
        rows = _checked(given, (len(offers), 1 + offers.width)).copy()
    else:
        states = offers.states()
        each = [_checked(features(state), (1 + len(state.links),)) for state in states]
        rows = np.zeros((len(offers), slots, each[0].shape[1]), np.float32)
        rows[:, : 1 + offers.width][offers.action_mask] = np.concatenate(each)
    if rows.shape[1] < slots:
        rows = np.pad(rows, ((0, 0), (0, slots - rows.shape[1]), (0, 0)))
    mask = np.arange(slots) <= offers._offered.counts[:, None]
    return {"features": rows, "action_mask": mask.view(np.int8)}


def _checked(given: Any, shape: tuple[int, ...]) -> Floats:
    rows = np.asarray(given, dtype=np.float32)
    if rows.shape[:-1] != shape or not np.isfinite(rows).all():
        raise InputError(
            f"features must give {' by '.join(map(str, shape))} rows of finite numbers, one for "
            f"pass and one per candidate; they gave the shape {rows.shape}"
        )
    return rows
