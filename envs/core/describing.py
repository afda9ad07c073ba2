"""A step as a short text, such as a language model's prompt."""

from typing import TYPE_CHECKING

from clustercoref.envs.core.checks import whole_number
from clustercoref.envs.core.members import Cluster
from clustercoref.errors import check_range
from clustercoref.terminal import printable

if TYPE_CHECKING:
    from clustercoref.envs.core.state import State

_SHOWN = 3  # mentions of a cluster, so that a book's steps stay short


def describe(state: "State", context: int) -> str:
    check_range("context", context := whole_number("context", context), 0)
    if state.current is None:
        return "Nothing is left to offer."

    def cluster(members: Cluster, linked: int) -> str:
        """The linked mention, and beside it the first one and the nearest."""
        nearest = sorted(members, key=lambda i: abs(i - linked))
        shown = sorted([*dict.fromkeys([linked, members[0], *nearest])][:_SHOWN])
        rest = [f"{len(members) - _SHOWN} more"] if len(members) > _SHOWN else []
        return " | ".join([*(_in_context(state, i, context) for i in shown), *rest])

    lines = [f"Mention: {_in_context(state, state.current, context)}", "0: pass"]
    for action, (link, (own, other)) in enumerate(
        zip(state.links, state.candidates, strict=True), 1
    ):
        anaphor = "" if own == (state.current,) else f"{cluster(own, link.anaphor)} "
        lines.append(f"{action}: merge {anaphor}with {cluster(other, link.antecedent)}")
    if state.drop_action:
        lines.append(f"{state.drop_action}: drop, it is not a mention")
    return printable("\n".join(lines))


def _in_context(state: "State", mention: int, context: int) -> str:
    (start, end), tokens = state.mentions[mention], state.document.tokens
    words = f"[{state.document.text(state.mentions[mention])}]"
    around = [*tokens[max(start - context, 0) : start], words, *tokens[end : end + context]]
    return " ".join(" ".join(around).split())
