"""Kernels check no index and no type, so a user's numbers pass through here first."""

from typing import Any

import numpy as np

from clustercoref.envs.core.dynamics import Ints
from clustercoref.errors import InputError


def whole_number(name: str, value: Any) -> int:
    """`int` alone would take 1.9 and "1" for 1."""
    try:
        if (number := int(value)) == value:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a whole number, not {value!r:.60}")


def whole_numbers(name: str, values: Any, count: int | None = None) -> Ints:
    """A new flat array of them, of this length if one is given."""
    try:
        given = np.asarray(values)
    except ValueError:  # rows of different lengths
        given = np.asarray(None)
    if given.ndim == 1 and given.dtype.kind in "biuf" and count in (None, len(given)):
        if given.dtype.kind in "bi":
            return given.astype(np.int64)
        if ((given == np.trunc(given)) & (np.abs(given) < 2.0**63)).all():
            return given.astype(np.int64)
    wanted = "whole numbers" if count is None else f"whole numbers, {count} in all"
    raise InputError(f"{name} must be a flat list of {wanted}, not {values!r:.60}")


def chosen_rows(rows: Any, count: int) -> Ints:
    """The rows that indices or a mask choose among so many."""
    try:
        if (index := np.asarray(rows)).ndim == 1:
            chosen: Ints = np.arange(count)[index if index.size else []]
            return chosen
    except (IndexError, ValueError):
        pass
    raise InputError(f"expected a list of indices below {count}, or a mask, not {rows!r:.60}")
