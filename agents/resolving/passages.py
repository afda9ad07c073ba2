"""A policy plays a long document one passage at a time, so its cost grows with the length alone.

A passage is shown after the end of the one before it, and after a list of the earlier mentions
that share a word with it. Through those, an entity can return after any distance.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from clustercoref.agents.playing.model import evaluating
from clustercoref.agents.playing.released import Policy
from clustercoref.agents.playing.runner import play
from clustercoref.agents.playing.scores import Scores
from clustercoref.agents.resolving.entities import Entities
from clustercoref.document import TOKEN_COLUMNS, Document, Span
from clustercoref.envs import Episode
from clustercoref.envs.core.boards import Detector, find_mentions
from clustercoref.traits.mentions import mention_traits

WHOLE = 2500  # tokens: a document up to this long is one passage
_PASSAGE, _OVERLAP = 1500, 300
Watch = Callable[[Sequence[Span]], Iterable[Span]]  # wraps the passages, to show progress


def read_through(
    policy: Policy, document: Document, mentions: Detector | Sequence[Span], watch: Watch = iter
) -> Entities:
    """`mentions` are found passage by passage, or given for the whole document."""
    given = [] if callable(mentions) else sorted(mentions)
    entities = Entities()
    if len(document.tokens) > WHOLE:
        document = _with_short_sentences(document)
    known: list[Span] = []
    with evaluating(policy):
        for new in watch(_passages(document, given)):
            view = _View(document, new, entities, known)
            found = mentions if callable(mentions) else given
            known = _play(policy, view, partial(_new_mentions, view, new, found), entities)
    return entities


def _new_mentions(view: "_View", new: Span, mentions: Detector | list[Span]) -> list[Span]:
    if not callable(mentions):
        return mentions[bisect_left(mentions, (new.start,)) : bisect_left(mentions, (new.end,))]
    found = map(view.to_document, find_mentions(view.document, mentions))
    return [span for span in found if span.start >= new.start]


def _with_short_sentences(document: Document) -> Document:
    starts = [i for start, end in document.sentences for i in range(start, end, _OVERLAP)]
    if len(starts) == len(document.sentences):
        return document
    sentences = tuple(Span(*ends) for ends in pairwise([*starts, len(document.tokens)]))
    return replace(document.without_syntax(), sentences=sentences)


def _passages(document: Document, given: Sequence[Span]) -> list[Span]:
    """Whole sentences, and no cut inside a given mention."""
    length, cuts = len(document.tokens), [0]
    reach = [0, *accumulate((span.end for span in given), max)]
    for start, _ in document.sentences if length > WHOLE else ():
        if start - cuts[-1] >= _PASSAGE and reach[bisect_left(given, (start,))] <= start:
            cuts.append(start)
    return [Span(*ends) for ends in pairwise([*cuts, length]) if length]


class _View:
    """What the policy sees of the document for one passage."""

    def __init__(self, whole: Document, new: Span, entities: Entities, last: list[Span]) -> None:
        first, after = (bisect_left(whole.sentences, (i,)) for i in (new.start - _OVERLAP, new.end))
        sentences = whole.sentences[first:after]
        start = sentences[0].start
        recalled = entities.recall(whole.tokens[new.start : new.end])
        reminders = {mention: part for mention, part in recalled.items() if mention.start < start}

        sources: list[int | None] = []  # each token's offset in the whole; None for a full stop
        self.earlier: dict[Span, Span] = {}  # from spans here to mentions of the whole
        for mention, part in reminders.items():
            self.earlier[Span(len(sources), len(sources) + part.end - part.start)] = mention
            sources += [*range(*part), None]
        self._shift = len(sources) - start
        sources += range(start, new.end)
        starts = [*(span.start for span in self.earlier), *(s + self._shift for s, _ in sentences)]
        self.earlier |= {self.from_document(span): span for span in last if span.start >= start}

        def column(name: str, of_reminders: bool, stop: str = "") -> tuple[str, ...] | None:
            values = getattr(whole, name)
            shown = (i if i is not None and (of_reminders or i >= start) else None for i in sources)
            return values and tuple(stop if i is None else values[i] for i in shown)

        columns: dict[str, Any] = {name: column(name, name == "speakers") for name in TOKEN_COLUMNS}
        self.document = Document(
            whole.id,
            column("tokens", True, ".") or (),
            tuple(Span(*ends) for ends in pairwise([*starts, len(sources)])),
            genre=whole.genre,
            **columns,
        )

    def from_document(self, span: Span) -> Span:
        return Span(span.start + self._shift, span.end + self._shift)

    def to_document(self, span: Span) -> Span:
        return Span(span.start - self._shift, span.end - self._shift)


def _play(
    policy: Policy, view: _View, find: Callable[[], list[Span]], entities: Entities
) -> list[Span]:
    origin = dict(view.earlier)

    def mentions(_: Document) -> dict[Span, Span]:  # within `play`, the encoder reads but once
        for span in find():
            origin[view.from_document(span)] = span
            entities.add(span)
        return origin

    def choose(episode: Episode, scores: Scores) -> int:
        spans = episode.state.mentions
        links = [(spans[i], spans[j]) for i, j, _ in episode.state.links]
        scores = scores.copy()
        for action, (one, other) in enumerate(links, start=1):
            if one in view.earlier and other in view.earlier:  # settled in an earlier passage
                if entities.of[origin[one]] is entities.of[origin[other]]:
                    return action
                scores[action] = -np.inf
        if action := int(scores.argmax()):
            one, other = links[action - 1]
            probability = 1 / np.exp(scores - scores[action]).sum()
            entities.merge(origin[one], origin[other], float(probability))
        return action

    end = play(policy, view.document, mentions=mentions, choose=choose).episode.state
    traits = mention_traits(end.document, end.mentions)
    for index, span in enumerate(end.mentions):
        if span not in view.earlier:
            entities.remember(origin[span], traits, index, end.document.tokens[traits.head[index]])
    return [span for here, span in origin.items() if here not in view.earlier]
