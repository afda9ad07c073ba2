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
_OF_THE_ANAPHOR = sum(name.startswith("anaphor_") for name in CLUSTER_FEATURE_NAMES)  # the first


def batched(function: Callable[..., Any]) -> Callable[..., Floats]:
    """Mark features that take `Offers` and give [rows, 1 + width, size], zero where masked.

    An environment calls them once for all of its games. Called with a `State`, they give that
    state's row per action, like any other features. One more row, the last, can stand for drop.
    """

    @wraps(function)
    def either(*positional: Any, **named: Any) -> Floats:
        from clustercoref.envs.core.state import State

        *owner, given = *positional, *named.values()
        if not isinstance(given, State):
            return np.asarray(function(*owner, given), np.float32)
        rows: Floats = either(*owner, given.offers)[0]
        return np.delete(rows, np.s_[1 + len(given.links) : 1 + given.offers.width], axis=0)

    either.takes_offers = True  # type: ignore[attr-defined]
    return either


@batched
def surface_features(state: "Offers") -> Floats:
    """A row per action: a flag for pass, then features of the link and of the two clusters."""
    return _surface_features(state)


def _surface_features(offers: "Offers", out: Floats | None = None) -> Floats:
    drop = offers._games._queue.drop
    shape = len(offers), 1 + offers.width + drop, len(SURFACE_FEATURE_NAMES)
    rows = np.empty(shape, np.float32) if out is None else out
    rows.view(np.uint8).fill(0)
    rows[:, 0, 0] = 1
    offers._write_link_features(rows, (1, 1))
    offers._write_cluster_features(rows, (1, 1 + PAIR_FEATURES))
    if drop:
        own = offers._drops().cluster_features[:, 0, :_OF_THE_ANAPHOR]
        rows[:, -1, 1 + PAIR_FEATURES :][:, :_OF_THE_ANAPHOR] = own
    return rows


def observe(
    offers: "Offers", features: "Features | None", out: Floats | None = None
) -> Observation:
    """New arrays, with a row for each game and a slot for each action that the rules allow.

    The default features are written to `out`, if that is given.
    """
    drop = offers._games._queue.drop
    slots = 1 + max(offers._games._rules.max_candidates, offers.width) + drop
    mask = offers._mask(slots)
    if features is None:
        return _indices(offers, slots - 1 - drop) | {"action_mask": mask.view(np.int8)}
    if features is surface_features:
        rows = _surface_features(offers, out)
    elif getattr(features, "takes_offers", False):
        given = features(offers)  # type: ignore[arg-type]
        rows = _checked(given, (len(offers), 1 + offers.width), drop).copy()
    else:
        each = [_checked(features(s), (1 + len(s.links),), drop) for s in offers.states()]
        rows = np.zeros((len(offers), slots, each[0].shape[1]), np.float32)
        for row, own, merges in zip(rows, each, offers.counts.tolist(), strict=True):
            row[: 1 + merges] = own[: 1 + merges]
            if len(own) > 1 + merges:
                row[-1] = own[-1]
    if rows.shape[1] < slots:
        rows = np.pad(rows, ((0, 0), (0, slots - rows.shape[1]), (0, 0)))
    if drop:
        rows[~mask[:, -1], -1] = 0
    return {"features": rows, "action_mask": mask.view(np.int8)}


def _indices(offers: "Offers", merges: int) -> Observation:
    ends = np.empty((2, len(offers), merges), np.int64)
    ends[0, :, : offers.width] = offers._offered.anaphors
    ends[1, :, : offers.width] = offers._offered.antecedents
    ends[:, :, offers.width :] = -1
    current = {"current": offers.current[:, None].copy()} if offers._games._queue.drop else {}
    return {"anaphors": ends[0], "antecedents": ends[1]} | current


def _checked(given: Any, shape: tuple[int, ...], drop: bool) -> Floats:
    rows = np.asarray(given, dtype=np.float32)
    if (
        rows.shape[:-1] not in (shape, (*shape[:-1], shape[-1] + drop))
        or not np.isfinite(rows).all()
    ):
        raise InputError(
            f"features must give {' by '.join(map(str, shape))} rows of finite numbers, one for "
            f"pass and one per candidate{', and may add one for drop' * drop}; they gave the "
            f"shape {rows.shape}"
        )
    return rows
