"""`nlp.add_pipe("clustercoref")`. spaCy finds it through an entry point."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

if TYPE_CHECKING:
    from clustercoref.agents import Prediction

_PREFIX = "coref_clusters_"  # as spaCy's own coreference component has it


class Coreference:
    """Puts each cluster in `doc.spans`, as coref_clusters_1, coref_clusters_2 and so on."""

    def __init__(self, model: str, detector: str | None, device: str, singletons: bool) -> None:
        from clustercoref import load  # spaCy imports this file for every pipeline

        self._resolver = load(model, detector=detector, device=device)
        _ = self._resolver.detector  # refuses a model without one before any text comes
        self._singletons = singletons

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            found = self._resolver.predict([doc.text for doc in docs], singletons=self._singletons)
            yield from map(_marked, docs, found)


def _marked(doc: Doc, prediction: "Prediction") -> Doc:
    for key in [key for key in doc.spans if key.startswith(_PREFIX)]:
        del doc.spans[key]
    for number, cluster in enumerate(prediction.clusters, start=1):
        spans: list[Any] = [doc.char_span(*m, alignment_mode="expand") for m in cluster]
        doc.spans[f"{_PREFIX}{number}"] = spans
    return doc


@Language.factory(
    "clustercoref",
    assigns=["doc.spans"],
    default_config={"model": "general", "detector": None, "device": "cpu", "singletons": False},
)
def make_component(
    nlp: Language, name: str, model: str, detector: str | None, device: str, singletons: bool
) -> Coreference:
    return Coreference(model, detector, device, singletons)
