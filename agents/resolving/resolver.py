"""One call from text to clusters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, overload

import numpy as np

from clustercoref.agents.core.drawing import agreement
from clustercoref.agents.core.encoding import EncodedDocument, encode_documents
from clustercoref.agents.core.expecting import ExpectedReward, deciding_game
from clustercoref.agents.core.loop import roll_out
from clustercoref.agents.core.model import detector_of, evaluating
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.precision import small_products
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.resolving.first_names import join_first_names
from clustercoref.agents.resolving.language import Reader, check_knows_language, is_foreign_to
from clustercoref.agents.resolving.prediction import Prediction
from clustercoref.document import Document, Span
from clustercoref.envs.core.boards import Detector
from clustercoref.envs.core.episodes import spans_of
from clustercoref.errors import InputError
from clustercoref.formats.text import MAX_TOKENS, Tokenised, check_length

Spans = Iterable[tuple[int, int]]
Turns = Iterable[tuple[int, int, str]]
_GROUP_TOKENS, _GROUP_TEXTS = 20_000, 1_000  # that are encoded together
_SHORT = 200  # tokens
NO_DETECTOR = (
    "the model has no mention detector. Name one that fits its mentions with --detector "
    "(detector= in Python): general or literary for English, another run, or rules"
)


class Request(NamedTuple):
    source: Tokenised
    mentions: Sequence[Span] | None = None  # or the detector finds them


class Resolver:
    """A policy with a way to find mentions: the one given, or else its own."""

    # Gives the resolver of the texts that an English policy would refuse. `load` sets it.
    _for_other_languages: "Callable[[], Resolver] | None" = None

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
        language: str | None = None,
    ) -> Prediction: ...

    @overload
    def predict(
        self,
        text: Iterable[str | Document],
        *,
        singletons: bool = False,
        language: str | None = None,
    ) -> list[Prediction]: ...

    def predict(
        self,
        text: str | Document | Iterable[str | Document],
        *,
        mentions: Spans | None = None,
        speakers: Turns = (),
        singletons: bool = False,
        language: str | None = None,
    ) -> Prediction | list[Prediction]:
        """Resolve a text, or each of many. A Document brings its own tokens and speakers.

        `mentions` are (start, end) and `speakers` are (start, end, name). They count characters
        of a string, and tokens of a Document. `language` is a code such as "de", where it should
        not be identified.
        """
        if not isinstance(singletons, bool):
            raise InputError(f"singletons must be True or False here, not {singletons!r}")
        turns = list(speakers)
        if any(isinstance(t, str) or len(t) != 3 or not isinstance(t[2], str) for t in turns):
            raise InputError("each of the speakers must be (start, end, name), the name a string")
        usual = None if self.policy._only_english else self.policy._language
        reader = Reader(language, usual, self.max_tokens)
        if not isinstance(text, str | Document):
            if mentions is not None or turns:
                raise InputError("mentions and speakers go with one text at a time")
            texts = list(text) if isinstance(text, Iterable) else [text]
            if not all(isinstance(one, str | Document) for one in texts):
                raise InputError("expected a string, a Document, or a list of them")
            return list(resolve_each(self, (_request(reader, one) for one in texts), singletons))
        return next(resolve_each(self, [_request(reader, text, mentions, turns)], singletons))


def resolver_for(resolver: Resolver, document: Document) -> Resolver:
    """The one that knows the document's language."""
    if resolver._for_other_languages and is_foreign_to(resolver.policy, document):
        return resolver._for_other_languages()
    check_knows_language(resolver.policy, document)
    return resolver


def _request(
    reader: Reader,
    text: str | Document,
    mentions: Spans | None = None,
    turns: Sequence[tuple[int, int, str]] = (),
) -> Request:
    spans = [Span(*span) for span in (() if mentions is None else mentions)]
    parts = [Span(start, end) for start, end, _ in turns]
    if isinstance(text, str):
        cuts = {offset for span in spans + parts for offset in span}
        source = reader.text(text, cuts=cuts)
        spans, parts = ([source.tokens_in(*span) for span in of] for of in (spans, parts))
    else:
        source = reader.document(text)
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
            yield from _resolve_by_language(resolver, group, singletons)
            group, tokens = [], 0
    yield from _resolve_by_language(resolver, group, singletons)


def _resolve_by_language(
    resolver: Resolver, group: list[Request], singletons: bool
) -> list[Prediction]:
    chosen = [resolver_for(resolver, source.document) for source, _ in group]
    found: dict[int, Prediction] = {}
    for one in dict.fromkeys(chosen):
        places = [place for place, its in enumerate(chosen) if its is one]
        predictions = _resolve_group(one, [group[place] for place in places], singletons)
        found.update(zip(places, predictions, strict=True))
    return [found[place] for place in range(len(group))]


def _resolve_group(resolver: Resolver, group: list[Request], singletons: bool) -> list[Prediction]:
    documents = [as_read(source).without_clusters() for source, _ in group]
    detectors = [resolver.detector if known is None else _finding(known) for _, known in group]
    with evaluating(resolver.policy):
        encoded, predictions = encode_documents(resolver.policy, documents, detectors), []
        for request in group:
            with small_products(len(request.source.offsets) < _SHORT):
                predictions.append(_play(resolver, request, next(encoded), singletons))
    return predictions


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
        [labels] = played.episodes._games._labels(len(board.mentions))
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
