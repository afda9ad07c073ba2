"""A step's numbers as text. The terminal and the page both show these, so they agree."""

from clustercoref.envs import Trajectory


def points(metric: float) -> str:
    return f"{100 * metric:.2f}"


def reward(value: float, trajectory: Trajectory) -> str:
    """In points. A merge among more mentions moves the metric less, so it gets more decimals."""
    decimals = max(2, len(str(len(trajectory.mentions))) - 1)
    return f"{100 * value:+.{decimals}f}"


def probability(value: float) -> str:
    return f"{value:.3f}"


def score(value: float) -> str:
    return f"{value:.2f}"


def share(value: float) -> str:
    return f"{value:+.2f}"
