"""Tables of results, on standard output."""

import sys
from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from clustercoref.terminal import printable


def print_table(
    columns: Sequence[str],
    rows: Sequence[Sequence[str]],
    text_columns: int = 1,
    file: TextIO | None = None,
) -> None:
    """The first columns are text, and the rest are figures. No cell is read as markup or cut."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, title in enumerate(columns):
        justify = "left" if i < text_columns else "right"
        table.add_column(printable(title), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*map(printable, row))
    terminal = (file or sys.stdout).isatty()
    width = None if terminal else 10_000
    Console(
        file=file,
        force_jupyter=False,
        force_terminal=terminal,
        markup=False,
        emoji=False,
        highlight=False,
        width=width,
    ).print(table)
