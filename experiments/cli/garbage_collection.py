"""Python's search for reference cycles is wasted on work that only builds lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """What it builds is left out of all later searches too, such as those at the program's end."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
