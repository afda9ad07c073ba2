"""Learning curves."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from clustercoref.errors import InputError
from clustercoref.experiments.evaluation.comparison.corpora import recorded, the_same
from clustercoref.experiments.evaluation.comparison.systems import System
from clustercoref.experiments.runs.history import f1_of
from clustercoref.extras import needs_extra
from clustercoref.files import replacing
from clustercoref.metrics.definitions import TITLES
from clustercoref.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_PICTURES = (".png", ".svg", ".pdf")
_MARKERS = "osD^vPX"


def check_curves(systems: Sequence[System], path: Path) -> None:
    """The curves are the dev scores of training, whatever the table is scored on."""
    with needs_extra("plots", "--curves"):
        import matplotlib  # noqa: F401
    if path.suffix.lower() not in _PICTURES:
        raise InputError(f"--curves must end in {', '.join(_PICTURES)}")
    settings = {run: run.config.data.singletons or "keep" for s in systems for run in s.runs}
    the_same("singleton settings in one plot", settings)
    if len({frozenset(recorded(run, "dev") for run in system.runs) for system in systems}) > 1:
        raise InputError("--curves needs systems with the same dev data")


def plot_curves(systems: Sequence[System], metrics: Sequence[str], path: Path) -> None:
    """A panel for each metric."""
    from matplotlib.figure import Figure  # slow to import
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 1.5 + 3 * len(metrics)), layout="constrained")
    panels = figure.subplots(len(metrics), sharex=True, squeeze=False)[:, 0]
    singletons = systems[0].runs[0].config.data.singletons
    for axes, metric in zip(panels, metrics, strict=True):
        lines = [_draw(axes, system, metric, number) for number, system in enumerate(systems)]
        axes.set_ylabel(f"dev {TITLES[metric]} F1 (singletons: {singletons})")
    panels[-1].set_xlabel("epoch, pretraining included")
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
    for text in panels[0].legend(lines, [printable(s.name) for s in systems]).get_texts():
        text.set_parse_math(False)
    with replacing(path) as partial:
        figure.savefig(partial, dpi=150)


def _draw(axes: "Axes", system: System, metric: str, number: int) -> "Line2D":
    """The mean, in a band from the worst run to the best. It is dotted once a run has stopped."""
    by_run = [[100 * f1_of(epoch["dev"], metric) for epoch in run.history] for run in system.runs]
    scores = np.array(list(zip_longest(*by_run, fillvalue=np.nan)))  # [epochs, runs]
    epochs, mean = np.arange(1, len(scores) + 1), np.nanmean(scores, axis=1)
    shared, colour = min(map(len, by_run)), f"C{number}"
    marker = _MARKERS[number % len(_MARKERS)]
    [line] = axes.plot(epochs[:shared], mean[:shared], color=colour, marker=marker)
    axes.plot(epochs[shared - 1 :], mean[shared - 1 :], color=colour, linestyle=":")
    axes.fill_between(epochs, np.nanmin(scores, 1), np.nanmax(scores, 1), color=colour, alpha=0.15)
    return line
