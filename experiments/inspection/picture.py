"""A merge forest as a picture, for TensorBoard."""

import warnings

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from clustercoref.envs import Trajectory, merge_forest
from clustercoref.envs.trajectories.trajectory import TIE
from clustercoref.experiments.inspection.wording import shortened
from clustercoref.extras import needs_extra

with needs_extra("plots", "the picture of the merge tree"):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

_MENTIONS = 60  # more would not be readable


def forest_picture(trajectory: Trajectory) -> NDArray[np.uint8]:
    """[height, width, RGB]: the document's first mentions down the side, and steps along it."""
    forest = merge_forest(trajectory)
    shown = {f"mention {i}" for i in range(_MENTIONS)}
    labels: list[str] = []
    tips: dict[str, tuple[float, float]] = {}
    lines, harmful = [], []
    roots = [node for node, parents in forest.in_degree if not parents]
    for node in (node for root in roots for node in nx.dfs_postorder_nodes(forest, root)):
        parts = [tips[part] for part in forest[node] if part in tips]
        if node in shown:
            tips[node] = (0, len(labels))
            labels.append(shortened(forest.nodes[node]["text"], 30))
        elif len(parts) == 1:
            tips[node] = parts[0]
        elif parts:
            step, (one, other) = forest.nodes[node]["step"], parts
            tips[node] = (step, (one[1] + other[1]) / 2)
            lines += [one, (step, one[1]), (step, other[1]), other, (np.nan, np.nan)]
            if forest.nodes[node].get("reward", 0) < -TIE:
                harmful.append(tips[node])

    # The margins are fixed, since fitting them to the labels takes longer than all the drawing.
    figure = Figure(figsize=(8, height := 1.2 + 0.16 * len(labels)))
    axes = figure.add_axes((0.28, 0.55 / height, 0.7, 1 - 0.95 / height))
    axes.plot(*np.reshape(lines, (-1, 2)).T, linewidth=1)
    axes.plot(*np.reshape(harmful, (-1, 2)).T, "X", color="firebrick")
    axes.set_yticks(range(len(labels)), labels, fontsize=8, parse_math=False)
    axes.set(xlabel="step (a cross marks a harmful merge)", ylim=(len(labels), -1), xlim=(0, None))
    axes.set_title(forest.graph["document"], y=1, parse_math=False)
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings(action="ignore"):  # of each character that the font lacks
        canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]
