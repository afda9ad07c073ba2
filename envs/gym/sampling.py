"""What the environments share: their documents, with mentions and links, and their spaces."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from clustercoref.corpora import Data, load_corpus
from clustercoref.document import Document, Span
from clustercoref.envs.core.boards import AnyLinks, Detector, Prepared, find_mentions
from clustercoref.errors import InputError, unknown

Linker = Callable[[Document, tuple[Span, ...]], AnyLinks | Prepared | None]
_OPTIONS = ("document", "mentions", "links")
_LARGEST = float(np.finfo(np.float32).max)


class Deal(NamedTuple):
    document: Document
    mentions: Iterable[tuple[int, int]]
    links: AnyLinks | Prepared | None


class Dealer:
    def __init__(
        self, data: Data, split: str, fold: int, detector: Detector | None, linker: Linker | None
    ) -> None:
        self.documents = tuple(load_corpus(data, split, fold))
        if not self.documents:
            raise InputError("the environment needs at least one document")
        self._detector, self._linker = detector, linker

    def draw(self, random: np.random.Generator, options: Mapping[str, Any]) -> Deal:
        document = self.choose(random, options)
        return self.deal(document, options.get("mentions"), options.get("links"))

    def choose(self, random: np.random.Generator, options: Mapping[str, Any]) -> Document:
        for name in options:
            if name not in _OPTIONS:
                raise unknown("option", name, _OPTIONS)
        if (wanted := options.get("document")) is None:
            return self.documents[int(random.integers(len(self.documents)))]
        if isinstance(wanted, Document):
            return wanted
        for document in self.documents:
            if document.id == wanted:
                return document
        raise unknown("document", wanted, (document.id for document in self.documents))

    def deal(self, document: Document, mentions: Any = None, links: Any = None) -> Deal:
        if mentions is None:
            mentions = find_mentions(document, self._detector)
        if links is None and self._linker:
            mentions = tuple(Span(*span) for span in mentions)
            links = self._linker(document.without_clusters(), mentions)
        return Deal(document, mentions, links)


def spaces_for(features: NDArray[np.float32]) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """The spaces of observations and of actions, from one game's features."""
    observations = spaces.Dict(
        features=spaces.Box(-_LARGEST, _LARGEST, features.shape, np.float32),
        action_mask=spaces.MultiBinary(len(features)),
    )
    return observations, spaces.Discrete(len(features))
