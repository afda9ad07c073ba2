"""Libraries that few users need are extras of the install."""

from collections.abc import Iterator
from contextlib import contextmanager

from clustercoref.errors import InputError


class MissingExtra(InputError, ImportError):
    """The command line reports it in one line, and a program can catch it as a failed import."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put the imports of an extra's libraries inside."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{purpose} needs the {extra} extra ({error}); "
            f"in a clone of clustercoref, run pip install '.[{extra}]'"
        ) from None
