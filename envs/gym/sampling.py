"""Where an environment's games come from: a document, with its mentions and links."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clustercoref.corpora import Data, load_corpus
from clustercoref.document import Document, in_text_order
from clustercoref.envs.core.boards import (
    AnyLinks,
    Board,
    Detector,
    Linker,
    Prepared,
    as_clusters,
    as_spans,
    find_mentions,
)
from clustercoref.envs.core.links import Links
from clustercoref.errors import InputError, unknown
from clustercoref.features.identifying import with_language

_OPTIONS = ("document", "mentions", "links", "clusters")


class DocumentSampler:
    def __init__(
        self, data: Data, split: str, fold: int, detector: Detector | None, linker: Linker | None
    ) -> None:
        self.documents = tuple(load_corpus(data, split, fold))
        if not self.documents:
            raise InputError("the environment needs at least one document")
        self._detector, self.linker = detector, linker
        self._linker_encodes = False

    def choose(self, random: np.random.Generator, wanted: object) -> int | Document:
        """A place in `documents`; or the wanted `Document`, if it is not among them."""
        if wanted is None:
            return int(random.integers(len(self.documents)))
        for place, document in enumerate(self.documents):
            if document is wanted or document.id == wanted:
                return place
        if isinstance(wanted, Document):
            return wanted
        raise unknown("document", wanted, (document.id for document in self.documents))

    def document(self, chosen: int | Document) -> Document:
        return chosen if isinstance(chosen, Document) else self.documents[chosen]

    def board(
        self,
        document: Document,
        mentions: Any = None,
        links: AnyLinks | Prepared | None = None,
        clusters: Any = None,
    ) -> Board:
        """Mentions and links that are given stand in for the detector's and the linker's."""
        document = with_language(document)
        given = find_mentions(document, self._detector) if mentions is None else as_spans(mentions)
        spans = given
        if self.linker and links is None:
            document.check_spans(spans := in_text_order(spans))
            links = self.linker(document.without_clusters(), spans)
            self._linker_encodes = isinstance(links, Prepared)
        elif self.linker and self._linker_encodes and not isinstance(links, Prepared):
            document.check_spans(spans)
            if isinstance(own := self.linker(document.without_clusters(), spans), Prepared):
                links = own._replace(links=links)  # the features still need its encoding
        board = Board.of(document, spans, links)
        return board if clusters is None else board.with_clusters(clusters, given)


def read_options(options: Mapping[str, Any]) -> tuple[Any, ...]:
    """The document, mentions, links and clusters of a reset, as several games can read them."""
    for name in options:
        if name not in _OPTIONS:
            raise unknown("option", name, _OPTIONS)
    document, mentions, links, clusters = map(options.get, _OPTIONS)
    if isinstance(links, Prepared):
        links = links if links.links is None else links._replace(links=Links.of(links.links))
    elif links is not None:
        links = Links.of(links)
    spans = None if mentions is None else as_spans(mentions)
    return document, spans, links, None if clusters is None else as_clusters(clusters)
