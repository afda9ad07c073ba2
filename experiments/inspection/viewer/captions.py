"""What a reader must know of an episode to judge it: who played, and on which mentions."""

from typing import NamedTuple

from clustercoref.agents import RuleDetector
from clustercoref.envs import Trajectory
from clustercoref.envs.core.boards import find_mentions
from clustercoref.errors import InputError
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
    source = "mentions found by rules" if _by_rules(trajectory) else "predicted mentions"
    if not gold:
        return source
    return f"{source} ({len(found - gold)} spurious, {len(gold - found)} missed)"


def _by_rules(trajectory: Trajectory) -> bool:
    """A trajectory does not name its detector, but the rules' mentions are quick to find again."""
    try:
        return set(trajectory.mentions) == set(find_mentions(trajectory.document, RuleDetector()))
    except InputError:  # the rules do not know this language
        return False
