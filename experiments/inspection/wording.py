"""Mentions, clusters and scores in a few words."""

from collections import Counter
from collections.abc import Iterable

import regex

from clustercoref.document import Document, Span
from clustercoref.envs import Trajectory
from clustercoref.envs.core.rewards import spurious_entities
from clustercoref.metrics.definitions import TITLES
from clustercoref.metrics.table import SINGLETON_SETTINGS

_CONTEXT = 5  # tokens on each side
_LONGEST = 40  # characters of a mention


def shortened(text: str, longest: int) -> str:
    """It counts characters as a reader does, so an emoji or an accented letter stays whole."""
    characters = regex.findall(r"\X", text)
    return text if len(characters) <= longest else "".join(characters[: longest - 1]) + "…"


def short(document: Document, span: Span) -> str:
    return shortened(" ".join(_text(document, span).split()), _LONGEST)


def in_context(document: Document, span: Span) -> str:
    first, after = max(span.start - _CONTEXT, 0), min(span.end + _CONTEXT, len(document.tokens))
    mention = _text(document, span)
    left = _text(document, Span(first, span.end)).removesuffix(mention)
    right = _text(document, Span(span.start, after)).removeprefix(mention)
    return " ".join(f"{left}[{short(document, span)}]{right}".split())


def _text(document: Document, span: Span) -> str:
    if not document.typed:
        return document.text(span)
    text, offsets, _ = document.typed
    return text[offsets[span.start].start : offsets[span.end - 1].end]


def group(document: Document, spans: Iterable[Span]) -> str:
    """Its commonest wordings, as in `{she (4), Ann (2), her, +1}`."""
    counts = Counter(short(document, span) for span in spans)
    shown = counts.most_common(3)
    parts = [text if count == 1 else f"{text} ({count})" for text, count in shown]
    if rest := counts.total() - sum(count for _, count in shown):
        parts.append(f"+{rest}")
    return "{" + ", ".join(parts) + "}"


def reward_title(*trajectories: Trajectory) -> str:
    """Of one trajectory, or of two sides with the same metric."""
    first = trajectories[0]
    title = f"{TITLES.get(first.reward, first.reward)} F1"
    title += f", singletons {SINGLETON_SETTINGS[first.singletons]}"
    shaped = [side for side, t in zip("AB", trajectories, strict=False) if _is_shaped(t)]
    if not shaped:
        return title
    where = "" if len(shaped) == len(trajectories) else f" in {shaped[0]}"
    return f"{title}, spurious mentions as entities{where}"


def _is_shaped(t: Trajectory) -> bool:
    return t.has_gold and not t.drop and bool(spurious_entities(t.document, t.mentions))
