"""A comparison as rows of plain data, and as text. A name stays text in every format."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from clustercoref.errors import unknown
from clustercoref.experiments.console import print_table
from clustercoref.metrics.definitions import TITLES
from clustercoref.metrics.table import SINGLETON_SETTINGS
from clustercoref.terminal import printable

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "³": r"\textsuperscript{3}",
    "[": "{[}",  # after \\ it would open an argument
    "*": "{*}",
    **{character: f"\\{character}" for character in "&%$#_{}"},
}


class Row(TypedDict):
    """One system's score by one metric on one corpus. Scores are fractions from 0 to 1."""

    system: str
    runs: int
    f1: float
    f1_low: float
    f1_high: float
    difference: float | None  # from the baseline, whose own row has None
    difference_low: float | None
    difference_high: float | None
    data: str
    metric: str
    documents: int
    mentions: str
    singletons: str
    seen: int  # of the documents, how many the system was trained on


@dataclass(frozen=True)
class Comparison:
    """It prints as the table."""

    rows: list[Row]  # by corpus, then metric, then system, the baseline first
    one_seed: bool  # whether any system has just one run in a fold

    def text(self, format: str = "table") -> str:
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        return FORMATS[format](self)

    def __repr__(self) -> str:
        return self.text()


class _Table(NamedTuple):
    caption: str
    lines: list[list[str]]  # the headings first
    text_columns: int  # the rest hold figures


def _caption(rows: Sequence[Row], one_seed: bool) -> str:
    def setting(row: Row) -> str:
        return (
            f"on {row['data']} ({row['documents']} documents), {row['mentions']} mentions, "
            f"singletons {SINGLETON_SETTINGS[row['singletons']]}"
        )

    metrics = ", ".join(dict.fromkeys(TITLES[row["metric"]] for row in rows))
    seen = dict.fromkeys(
        f"{row['system']} was trained on {row['seen']} of the documents of {row['data']}. "
        for row in rows
        if row["seen"]
    )
    return (
        f"{metrics} F1 {'; '.join(dict.fromkeys(map(setting, rows)))}. {''.join(seen)}"
        "Intervals are over seeds and documents"
        + ("; with one seed, they leave out the variation between seeds." if one_seed else ".")
    )


def _table(comparison: Comparison) -> _Table:
    """One metric has its differences beside its scores. Several have them below."""
    corpora: dict[str, dict[str, list[Row]]] = {}  # by corpus, then system, a row per metric
    for row in comparison.rows:
        corpora.setdefault(row["data"], {}).setdefault(row["system"], []).append(row)
    metrics = list(dict.fromkeys(row["metric"] for row in comparison.rows))
    if len(metrics) == 1:
        headings, lay_out = ["F1", "95% interval", "difference", "95% interval"], _beside
    else:
        headings, lay_out = [f"{TITLES[metric]} (95% interval)" for metric in metrics], _below
    lines = [["data", "system", "runs", *headings]]
    lines += [[data, *line] for data, systems in corpora.items() for line in lay_out(systems)]
    caption = _caption(comparison.rows, comparison.one_seed)
    if len(corpora) == 1:
        return _Table(caption, [line[1:] for line in lines], text_columns=1)
    return _Table(caption, lines, text_columns=2)


def _beside(systems: dict[str, list[Row]]) -> list[list[str]]:
    return [
        [name, str(row["runs"]), *_figures(row, "f1"), *_figures(row, "difference")]
        for name, [row] in systems.items()
    ]


def _below(systems: dict[str, list[Row]]) -> list[list[str]]:
    def cells(name: str, kind: str) -> list[str]:
        return ["{} ({})".format(*_figures(row, kind)) for row in systems[name]]

    baseline, *others = systems
    scores = [[name, str(rows[0]["runs"]), *cells(name, "f1")] for name, rows in systems.items()]
    return scores + [
        [f"{name} minus {baseline}", "", *cells(name, "difference")] for name in others
    ]


def _figures(row: Any, kind: str) -> tuple[str, str]:
    """The value and the interval of "f1" or "difference", in points."""
    if row[kind] is None:
        return "", ""
    sign = "+" if kind == "difference" else ""
    value, low, high = (f"{100 * row[kind + end]:{sign}.2f}" for end in ("", "_low", "_high"))
    return value, f"{low} to {high}"


def _terminal(comparison: Comparison) -> str:
    caption, lines, text_columns = _table(comparison)
    headings, *body = (list(map(_one_line, line)) for line in lines)
    print_table(headings, body, text_columns, out := io.StringIO())
    return f"{_one_line(caption)}\n{out.getvalue()}".removesuffix("\n")


def _csv(comparison: Comparison) -> str:
    def text(cell: object) -> object:  # a spreadsheet would run it as a formula
        return re.sub(r"^(?=[=+\-@])", "'", _one_line(cell)) if isinstance(cell, str) else cell

    columns = list(Row.__annotations__)
    columns.insert(columns.index("data"), "setting")
    out = io.StringIO()
    writer = csv.DictWriter(out, columns, lineterminator="\n")
    writer.writeheader()
    for row in comparison.rows:
        cells = {**row, "setting": _caption([row], comparison.one_seed)}
        writer.writerow({column: text(cell) for column, cell in cells.items()})
    return out.getvalue().removesuffix("\n")


def _markdown(comparison: Comparison) -> str:
    def text(cell: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(cell))

    caption, (headings, *body), text_columns = _table(comparison)
    rule = ["---"] * text_columns + ["---:"] * (len(headings) - text_columns)
    lines = (f"| {' | '.join(map(text, cells))} |" for cells in (headings, rule, *body))
    return "\n".join([text(caption), "", *lines])


def _latex(comparison: Comparison) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(_one_line(cell).translate(str.maketrans(_LATEX)) for cell in cells)

    caption, (headings, *body), text_columns = _table(comparison)
    columns = "l" * text_columns + "r" * (len(headings) - text_columns)
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{line([caption])}}}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", line(headings) + r" \\ \hline"]
    lines += [line(cells) + r" \\" for cells in body]
    return "\n".join([*lines, r"\end{tabular}", r"\end{table}"])


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


FORMATS: dict[str, Callable[[Comparison], str]] = {
    "table": _terminal,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
}
