"""`nlp.add_pipe("clustercoref")`. spaCy finds it through an entry point."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

if TYPE_CHECKING:
    from clustercoref.agents import Prediction

_PREFIX = "coref_clusters_"  # as spaCy's own coreference component has it


class Coreference:
    """Puts each cluster in `doc.spans`, as coref_clusters_1, coref_clusters_2 and so on."""

    def __init__(self, singletons: bool, language: str | None, **loading: Any) -> None:
        from clustercoref import load  # spaCy imports this file for every pipeline

        resolver = load(**loading)
        _ = resolver.detector  # refuses a model without one before any text comes
        self._predict = partial(resolver.predict, singletons=singletons, language=language)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):  # type: ignore[no-untyped-call]
            found: Any = self._predict([doc.text for doc in docs])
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
    default_config=dict.fromkeys(("model", "detector", "language", "scheme"))
    | {"device": "cpu", "singletons": False},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    detector: str | None,
    device: str,
    singletons: bool,
    language: str | None,
    scheme: str | None,
) -> Coreference:
    return Coreference(
        singletons, language, model=model, detector=detector, device=device, scheme=scheme
    )
