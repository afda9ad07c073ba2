"""Measurements as Markdown."""

from collections.abc import Sequence
from typing import NamedTuple


class Row(NamedTuple):
    """A time or a size, so less is better. It may stand against a peer's, or against a limit."""

    work: str
    value: float
    unit: str
    against: str = ""
    reference: float = 0


def markdown(rows: Sequence[Row], before: Sequence[Row], baseline: str | None) -> str:
    columns = {
        "work": [row.work for row in rows],
        "measured": [_amount(row.value, row.unit) for row in rows],
    }
    if any(row.against for row in rows):
        columns["against"] = [
            f"{row.against}: {_amount(row.reference, row.unit)}" if row.against else ""
            for row in rows
        ]
        columns["ratio"] = [_ratio(row.value, row.reference) for row in rows]
    if baseline:
        olds = [next((old for old in before if old.work == row.work), None) for row in rows]
        columns[f"at {baseline}"] = [_amount(old.value, old.unit) if old else "" for old in olds]
        columns[f"ratio to {baseline}"] = [
            _ratio(row.value, old.value if old else 0) for row, old in zip(rows, olds, strict=True)
        ]
    alignment = ["---"] + ["---:"] * (len(columns) - 1)
    lines = [list(columns), alignment, *zip(*columns.values(), strict=True)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def _amount(value: float, unit: str) -> str:
    return f"{_rounded(value)} {unit}"


def _ratio(value: float, reference: float) -> str:
    if not reference:
        return ""
    ratio = value / reference
    return f"1/{_rounded(1 / ratio)}" if 0 < ratio < 0.1 else _rounded(ratio)
