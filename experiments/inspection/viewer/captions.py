"""What a reader must know of an episode to judge it: who played, and on which mentions."""

from typing import NamedTuple

from clustercoref.envs import Trajectory
from clustercoref.terminal import printable


class Caption(NamedTuple):
    policy: str
    setting: str


def caption(trajectory: Trajectory) -> Caption:
    setting = f"{trajectory.agenda}, {_mentions(trajectory)}"
    return Caption(printable(trajectory.policy), printable(setting))


def _mentions(trajectory: Trajectory) -> str:
    found, gold = set(trajectory.mentions), set(trajectory.document.mentions)
    if not found:
        return "no mentions"
    if found == gold:
        return "gold mentions"
    if not gold:
        return "predicted mentions"
    return f"predicted mentions ({len(found - gold)} spurious, {len(gold - found)} missed)"
