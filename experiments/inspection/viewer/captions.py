"""What a reader must know of an episode to judge it: who played, and on which mentions."""

from typing import NamedTuple

from clustercoref.agents import RuleDetector
from clustercoref.envs import Trajectory
from clustercoref.envs.core.boards import find_mentions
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
    # A trajectory does not name its detector, but the rules' mentions are quick to find again.
    by_rules = found == set(find_mentions(trajectory.document, RuleDetector()))
    source = "mentions found by rules" if by_rules else "predicted mentions"
    if not gold:
        return source
    return f"{source} ({len(found - gold)} spurious, {len(gold - found)} missed)"
