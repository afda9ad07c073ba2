"""What the package raises and warns of when the fault is in the user's input."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from math import inf

LOWER_RATE = "if training has diverged, start a new run with a lower learning rate"
_MOST_CHOICES = 30


class InputError(ValueError):
    """A mistake in a file, a config or an argument. The message is complete without a traceback."""


class InputWarning(UserWarning):
    """Input that was accepted, but may not be what the user meant."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place, such as `file:line`, before the message of an InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_range(name: str, value: float, low: float, high: float = inf) -> None:
    """Both ends are allowed, but never infinity or NaN."""
    if not low <= value <= high or value == inf:
        allowed = f"at least {low}" if high == inf else f"from {low} to {high}"
        raise InputError(f"{name} must be {allowed}, not {value}")


def unknown(
    kind: str, name: object, known: Iterable[str], choices: Iterable[str] = ()
) -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them.

    Where none is near, it lists `choices`, which are by default the known names.
    """
    listed, typed = list(known), str(name).lower()
    if near := [other for other in listed if _is_slip(typed, other.lower())]:
        nearest = max(near, key=lambda other: _likeness(typed, other.lower()))
        return InputError(f"unknown {kind} {name!r}; did you mean {nearest!r}?")
    listed = list(choices) or listed
    more = f" and {len(listed) - _MOST_CHOICES} more" if len(listed) > _MOST_CHOICES else ""
    shown = ", ".join(listed[:_MOST_CHOICES])
    return InputError(f"unknown {kind} {name!r}; choose from {shown}{more}")


def _is_slip(typed: str, meant: str) -> bool:
    """Shared words are set aside, or every key under `policy.pairs` would be like every other."""
    if typed.rpartition(".")[2] == meant.rpartition(".")[2]:  # the right key at the wrong level
        return True
    words, others = (re.split(r"[\W_]+", name) for name in (typed, meant))
    own = "".join(word for word in words if word not in others)
    other = "".join(word for word in others if word not in words)
    shortened = not own or (len(own) > 2 and other.startswith(own))
    one_letter = len(own) == len(other) and sum(map(str.__ne__, own, other)) == 1
    return shortened or one_letter or _likeness(own, other) >= 0.75


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
