"""A step's numbers as text. The terminal and the page both show these, so they agree."""

from math import floor, log10

from clustercoref.envs import Decision, Trajectory
from clustercoref.envs.trajectories.trajectory import TIE


def points(metric: float) -> str:
    return f"{100 * metric:.2f}"


def rewards(step: Decision, trajectory: Trajectory) -> list[str]:
    """In points, one per action."""
    style = f"+.{_decimals(step, trajectory)}f"
    return [format(100 * reward, style) for reward in step.rewards]


def cost(step: Decision, trajectory: Trajectory) -> str:
    return f"{100 * step.cost:.{_decimals(step, trajectory)}f}"


def _decimals(step: Decision, trajectory: Trajectory) -> int:
    """A merge among more mentions moves the metric less, so it gets more of them. A step that is
    called costly or harmful gets enough to show that."""
    losses = (100 * loss for loss in (step.cost, -step.reward) if loss > TIE)
    needed = (floor(-log10(loss)) + 1 for loss in losses)
    return max(2, len(str(len(trajectory.mentions))) - 1, *needed)


# A book's page has a million of these, and a bound method is the cheapest call.
probability, score, share = "{:.3f}".format, "{:.2f}".format, "{:+.2f}".format
