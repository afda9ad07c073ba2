"""One call from text to clusters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, overload

import numpy as np

from clustercoref.agents.core.drawing import agreement, labels_of
from clustercoref.agents.core.encoding import EncodedDocument, encode_documents
from clustercoref.agents.core.expecting import ExpectedReward, deciding_game
from clustercoref.agents.core.loop import roll_out
from clustercoref.agents.core.model import detector_of, evaluating, in_language_of
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.resolving.first_names import join_first_names
from clustercoref.agents.resolving.prediction import Prediction
from clustercoref.document import Document, Span
from clustercoref.envs.core.boards import Detector
from clustercoref.envs.core.episodes import spans_of
from clustercoref.errors import InputError
from clustercoref.formats.text import MAX_TOKENS, Tokenised, check_length, tokenise

Spans = Iterable[tuple[int, int]]
Turns = Iterable[tuple[int, int, str]]
_GROUP_TOKENS, _GROUP_TEXTS = 20_000, 1_000  # that are encoded together
NO_DETECTOR = (
    "the model has no mention detector. Name one that fits its mentions with --detector "
    "(detector= in Python): general or literary for English, another run, or rules"
)


class Request(NamedTuple):
    source: Tokenised
    mentions: Sequence[Span] | None = None  # or the detector finds them


class Resolver:
    """A policy with a way to find mentions: the one given, or else its own."""

    def __init__(
        self, policy: BatchPolicy, detector: Detector | None = None, max_tokens: int = MAX_TOKENS
    ) -> None:
        self.policy, self.max_tokens = policy, max_tokens
        self._detector = detector or detector_of(policy)

    @property
    def detector(self) -> Detector:
        if not self._detector:
            raise InputError(NO_DETECTOR)
        return self._detector

    @overload
    def predict(  # type: ignore[overload-overlap]
        self,
        text: str | Document,
        *,
        mentions: Spans | None = None,
        speakers: Turns = (),
        singletons: bool = False,
    ) -> Prediction: ...

    @overload
    def predict(
        self, text: Iterable[str | Document], *, singletons: bool = False
    ) -> list[Prediction]: ...

    def predict(
        self,
        text: str | Document | Iterable[str | Document],
        *,
        mentions: Spans | None = None,
        speakers: Turns = (),
        singletons: bool = False,
    ) -> Prediction | list[Prediction]:
        """Resolve a text, or each of many. A Document brings its own tokens and speakers.

        `mentions` are (start, end) and `speakers` are (start, end, name). They count characters
        of a string, and tokens of a Document.
        """
        if not isinstance(singletons, bool):
            raise InputError(f"singletons must be True or False here, not {singletons!r}")
        turns = list(speakers)
        if any(isinstance(t, str) or len(t) != 3 or not isinstance(t[2], str) for t in turns):
            raise InputError("each of the speakers must be (start, end, name), the name a string")
        if not isinstance(text, str | Document):
            if mentions is not None or turns:
                raise InputError("mentions and speakers go with one text at a time")
            texts = list(text) if isinstance(text, Iterable) else [text]
            if not all(isinstance(one, str | Document) for one in texts):
                raise InputError("expected a string, a Document, or a list of them")
            return list(resolve_each(self, map(self._request, texts), singletons))
        return next(resolve_each(self, [self._request(text, mentions, turns)], singletons))

    def _request(
        self,
        text: str | Document,
        mentions: Spans | None = None,
        turns: Sequence[tuple[int, int, str]] = (),
    ) -> Request:
        spans = [Span(*span) for span in (() if mentions is None else mentions)]
        parts = [Span(start, end) for start, end, _ in turns]
        if isinstance(text, str):
            cuts = {offset for span in spans + parts for offset in span}
            source = tokenise(
                text, cuts=cuts, max_tokens=self.max_tokens, language=self.policy._language
            )
            spans, parts = ([source.tokens_in(*span) for span in of] for of in (spans, parts))
        else:
            source = Tokenised.of(in_language_of(self.policy, text))
        source.document.check_spans({*spans, *parts})
        if turns:
            names = list(source.document.speakers or [""] * len(source.offsets))
            for (start, end), (_, _, name) in zip(parts, turns, strict=True):
                names[start:end] = [name] * (end - start)
            source = source._replace(document=replace(source.document, speakers=tuple(names)))
        return Request(source, None if mentions is None else spans)


def resolve_each(
    resolver: Resolver, requests: Iterable[Request], singletons: bool
) -> Iterator[Prediction]:
    """In order. It reads only a group ahead, whose short texts share the encoder's passes."""
    group: list[Request] = []
    tokens = 0
    for source, mentions in requests:
        check_length(len(source.offsets), resolver.max_tokens)
        if mentions is None:  # or the gold's heads and parts would reach the output
            source = source._replace(document=source.document.without_clusters())
        group.append(Request(source, mentions))
        tokens += len(source.offsets)
        if tokens >= _GROUP_TOKENS or len(group) == _GROUP_TEXTS:
            yield from _resolve_group(resolver, group, singletons)
            group, tokens = [], 0
    yield from _resolve_group(resolver, group, singletons)


def _resolve_group(resolver: Resolver, group: list[Request], singletons: bool) -> list[Prediction]:
    documents = [as_read(source).without_clusters() for source, _ in group]
    detectors = [resolver.detector if known is None else _finding(known) for _, known in group]
    with evaluating(resolver.policy):
        encoded = encode_documents(resolver.policy, documents, detectors)
        return [_play(resolver, *pair, singletons) for pair in zip(group, encoded, strict=True)]


def _finding(mentions: Sequence[Span]) -> Detector:
    return lambda _: mentions


def _play(
    resolver: Resolver, request: Request, encoded: EncodedDocument, singletons: bool
) -> Prediction:
    source, played = request.source, roll_out([deciding_game(encoded)])
    clusters, probabilities = spans_of(played.episodes.offers.states()[0]), _probabilities(played)
    if source.is_raw and request.mentions is None:
        clusters = join_first_names(as_read(source), clusters, probabilities, resolver.predict)
    return Prediction.of(source, clusters, probabilities, singletons)


def _probabilities(played: Rollouts) -> dict[Span, float]:
    """The draws' agreement. Without draws, that of the merge that placed a mention."""
    [(policy, _, board, drawn)] = played.documents
    if isinstance(policy, ExpectedReward):
        [labels] = labels_of(played.episodes._games, len(board.mentions))
        return dict(zip(board.mentions, agreement(labels, drawn).tolist(), strict=True))
    firsts, found = list(board.mentions), {}  # by node; a merge adds the next
    for offers, [scores], [action], _ in played.moves:
        if 0 < action <= offers.width:
            earlier, later = sorted(firsts[node] for node in offers._offered.nodes[0, action - 1])
            firsts.append(earlier)
            found[later] = float(1 / np.exp(scores - scores[action]).sum())
    return found


def as_read(source: Tokenised) -> Document:
    """What the policy sees. A corpus's document is left exactly as evaluation has it."""
    given = source == Tokenised.of(source.document)
    return source.document if given else source.with_paired_quotes()
