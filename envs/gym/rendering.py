"""A state as text."""

from clustercoref.envs.core.state import State
from clustercoref.errors import unknown
from clustercoref.terminal import printable


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi"):
        raise unknown("render mode", mode, ["ansi"])
    return mode


def render_text(state: State) -> str:
    """The document with each mention as `[words]cluster`, then the actions on offer."""
    label = {i: number for number, cluster in enumerate(state.clusters, 1) for i in cluster}
    words = list(state.document.tokens)
    for i in sorted(label, reverse=True):  # inner mentions first
        start, end = state.mentions[i]
        words[start] = "[" + words[start]
        words[end - 1] += f"]{label[i]}"

    def mention(i: int) -> str:
        return f"[{state.document.text(state.mentions[i])}]{label[i]}"

    lines = [" ".join(words[start:end]) for start, end in state.document.sentences]
    lines += ["", "Nothing is left to offer." if state.current is None else "0: pass"]
    lines += [f"{k}: {mention(i)} + {mention(j)}" for k, (i, j, _) in enumerate(state.links, 1)]
    if state.drop_action and state.current is not None:
        lines.append(f"{state.drop_action}: drop {mention(state.current)}")
    return printable("\n".join(lines) + "\n")
