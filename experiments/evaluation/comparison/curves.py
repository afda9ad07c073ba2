"""Learning curves."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clustercoref.experiments.evaluation.comparison.systems import System
from clustercoref.experiments.runs.folder import dev_f1
from clustercoref.files import replacing
from clustercoref.metrics.definitions import TITLES
from clustercoref.terminal import printable

_MARKERS = "osD^vPX"


def plot_curves(systems: Sequence[System], metric: str, path: Path) -> None:
    """Each system's mean dev score by epoch, in a band from its worst run to its best."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes, lines = figure.subplots(), []
    for number, system in enumerate(systems):
        scores = 100 * np.array([[dev_f1(e, metric) for e in run.history] for run in system.runs])
        epochs = np.arange(1, scores.shape[1] + 1)
        lines += axes.plot(epochs, scores.mean(0), marker=_MARKERS[number % len(_MARKERS)])
        axes.fill_between(
            epochs, scores.min(0), scores.max(0), color=lines[-1].get_color(), alpha=0.15
        )
    singletons = systems[0].runs[0].config.data.singletons
    axes.set_xlabel("epoch, pretraining included")
    axes.set_ylabel(f"dev {TITLES[metric]} F1 (singletons: {singletons})")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    for text in axes.legend(lines, [printable(system.name) for system in systems]).get_texts():
        text.set_parse_math(False)
    with replacing(path) as partial:
        figure.savefig(partial, dpi=150)
