"""What the package raises and warns of when the fault is in the user's input."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from math import inf

LOWER_RATE = "if training has diverged, start a new run with a lower learning rate"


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


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    listed = list(known)
    names = {other.lower(): other for other in listed}
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f"did you mean {names[nearest[0]]!r}?" if nearest else f"choose from {', '.join(listed)}"
    return InputError(f"unknown {kind} {name!r}; {hint}")
