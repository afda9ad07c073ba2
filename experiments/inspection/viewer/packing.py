"""Trajectories as the data that `data.js` unpacks. Figures travel as the text to show."""

import json
import unicodedata
import zlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import regex

from clustercoref.document import Document, in_text_order
from clustercoref.envs import Decision, Shares, Trajectory
from clustercoref.experiments.inspection import figures
from clustercoref.experiments.inspection.steps import costliest
from clustercoref.features.languages import lexicon_of
from clustercoref.features.words import fold
from clustercoref.files import with_plain_line_ends
from clustercoref.formats.text import Tokenised
from clustercoref.terminal import printable

_PASSAGE = 120  # tokens; the page draws only the passages that are in sight
_LINE_BREAK = regex.compile(r"[\v\f\x85\u2028\u2029]")
_NO_DIRECTION_MARKS = regex.compile(r"\P{Bidi_Control}+")


def packed(trajectories: Sequence[Trajectory]) -> dict[str, Any]:
    document = trajectories[0].document
    tokens, gaps = _tokens_and_gaps(document)
    return {
        "tokens": tokens,
        "gaps": gaps,
        "passages": list(_passages(document)),
        "hasGold": trajectories[0].has_gold,
        "episodes": list(map(_episode, trajectories)),
    }


def _tokens_and_gaps(document: Document) -> tuple[list[str], list[str]]:
    """The tokens as they were typed, and what stands before each and after the last."""
    source = document.typed or Tokenised.of(document)
    edges = [0, *(edge for span in source.offsets for edge in span), len(source.text)]
    parts = [_shown(source.text[start:end]) for start, end in pairwise(edges)]
    tokens, gaps = parts[1::2], parts[::2]
    if not document.typed:  # a corpus has no line breaks, so a wider space parts its sentences
        for start, _ in document.sentences[1:]:
            gaps[start] = f"\u2002{gaps[start]}"
    return tokens, gaps


def _shown(text: str) -> str:
    """Control characters are spelled out, but for the marks that right-to-left text needs."""
    if text.isprintable():
        return text
    text = _LINE_BREAK.sub("\n", with_plain_line_ends(text))
    shown: str = _NO_DIRECTION_MARKS.sub(lambda part: printable(part[0]), text)
    return shown


def _passages(document: Document) -> Iterator[dict[str, Any]]:
    """They end where a sentence does, unless it is very long."""
    ends, start = {sentence.end for sentence in document.sentences}, 0
    for end in range(1, len(document.tokens) + 1):
        full = end - start >= (_PASSAGE if end in ends else 3 * _PASSAGE)
        if full or end == len(document.tokens):
            yield {"start": start, "end": end, "direction": _direction(document.tokens[start:end])}
            start = end


def _direction(tokens: Sequence[str]) -> str:
    """That of most letters: a browser would go by the first, which may be a foreign name's."""
    kinds = Counter(map(unicodedata.bidirectional, "".join(tokens)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _episode(trajectory: Trajectory) -> dict[str, Any]:
    document = trajectory.document
    clusters = map(in_text_order, document.clusters)
    gold = {span: (n, c[0] == span) for n, c in enumerate(clusters, 1) for span in c}
    mentions = []
    for span in trajectory.mentions:
        entity, first = gold.get(span, (None, True))
        pronoun = fold(document.text(span)) in lexicon_of(document).pronouns
        mentions.append({**span._asdict(), "entity": entity, "first": first, "pronoun": pronoun})
    return {
        "firstScore": figures.points(trajectory.first_score),
        "costliest": costliest(trajectory),
        "mentions": _columns(mentions),
        "steps": _columns([_step(step, trajectory) for step in trajectory.steps]),
    }


def _step(step: Decision, trajectory: Trajectory) -> dict[str, Any]:
    return {
        "links": step.links,
        "mention": step.links[0][0] if step.mention is None else step.mention,
        "drop": step.drop_action,
        "action": step.action,
        "best": step.best_action,
        "harmful": step.harmful,
        "forced": step.forced,
        "scores": list(map(figures.score, step.scores)),
        "probabilities": list(map(figures.probability, step.probabilities)),
        "rewards": figures.rewards(step, trajectory),
        "cost": figures.cost(step, trajectory),
        "score": figures.points(step.score),
        "shares": step.shares and list(map(_shares, step.shares)),
    }


def _shares(shares: Shares) -> list[Any]:
    values = [list(map(figures.share, row)) for row in shares.values]
    sums = (sum(map(sum, shares.values)), shares.other_pairs, shares.cluster_features)
    return [shares.rows, shares.columns, values, *map(figures.share, sums)]


def _columns(rows: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Each column is compressed by itself, since like values compress best together."""

    def compressed(key: str) -> str:
        text = json.dumps([row[key] for row in rows], separators=(",", ":"), check_circular=False)
        return b64encode(zlib.compress(text.encode())).decode()

    return {key: compressed(key) for key in (rows[0] if rows else ())}
