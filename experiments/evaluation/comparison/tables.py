"""A comparison as text. A system's name stays text in every format."""

import csv
import re
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clustercoref.experiments.console import print_table
from clustercoref.experiments.evaluation.comparison.bootstrap import Estimate
from clustercoref.terminal import printable

_HEADINGS = ("system", "runs", "F1", "95% interval", "difference", "95% interval")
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


class Row(NamedTuple):
    system: str
    runs: int
    score: Estimate
    difference: Estimate | None  # from the baseline

    def figures(self) -> list[str]:
        cells = [str(self.runs)]
        for estimate, sign in ((self.score, ""), (self.difference, "+")):
            value, low, high = (f"{100 * v:{sign}.2f}" for v in estimate or (0, 0, 0))
            cells += [value, f"{low} to {high}"] if estimate else ["", ""]
        return cells


def _terminal(rows: Sequence[Row], caption: str) -> None:
    print(printable(caption))
    print_table(_HEADINGS, [[row.system, *row.figures()] for row in rows])


def _csv(rows: Sequence[Row], caption: str) -> None:
    def text(cell: str) -> str:  # a spreadsheet would run it as a formula
        return re.sub(r"^(?=[=+\-@])", "'", _one_line(cell))

    writer = csv.writer(sys.stdout, lineterminator="\n")
    estimates = [f"{name}{end}" for name in ("f1", "difference") for end in ("", "_low", "_high")]
    writer.writerow(["system", "runs", *estimates, "setting"])
    for system, runs, score, difference in rows:
        writer.writerow([text(system), runs, *score, *(difference or [""] * 3), text(caption)])


def _markdown(rows: Sequence[Row], caption: str) -> None:
    def text(cell: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(cell))

    lines = [_HEADINGS, ["---", *["---:"] * 5], *([text(r.system), *r.figures()] for r in rows)]
    print(text(caption), end="\n\n")
    print("\n".join(f"| {' | '.join(cells)} |" for cells in lines))


def _latex(rows: Sequence[Row], caption: str) -> None:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(_one_line(cell).translate(str.maketrans(_LATEX)) for cell in cells)

    body = [line([row.system, *row.figures()]) + r" \\" for row in rows]
    print(r"\begin{table}", r"\centering", rf"\caption{{{line([caption])}}}", sep="\n")
    print(r"\begin{tabular}{lrrrrr}", line(_HEADINGS) + r" \\ \hline", *body, sep="\n")
    print(r"\end{tabular}", r"\end{table}", sep="\n")


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


PRINTERS: dict[str, Callable[[Sequence[Row], str], None]] = {
    "table": _terminal,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
}
