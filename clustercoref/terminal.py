"""Messages and progress go to standard error, and users' text stays text there."""

import re
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
_QUIET_SECONDS = 30
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, such as ESC, or that XML forbids."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def progress(items: Sequence[Item], description: str, fewest: int = 0) -> Iterator[Item]:
    """A bar in a terminal, and a line now and then in a log. Below `fewest` items it is silent."""
    if len(items) < fewest:
        return iter(items)
    return (_with_bar if sys.stderr.isatty() else _with_lines)(items, description)


def _with_lines(items: Sequence[Item], description: str) -> Iterator[Item]:
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _QUIET_SECONDS:
            say(f"{description}: {done}/{len(items)}")
            last = time.monotonic()
        yield item


def _with_bar(items: Sequence[Item], description: str) -> Iterator[Item]:
    """The bar of an inner loop stands under that of its outer one."""
    bars = _bars()
    task = bars.add_task(description, total=len(items))
    bars.start()
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> Any:
    from rich.console import Console  # slow to import
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
