"""A text with its clusters."""

from dataclasses import dataclass, field
from typing import Any

from clustercoref.agents.resolving.entities import Entity, main_entities
from clustercoref.agents.resolving.rewriting import rewrite
from clustercoref.document import Clusters, Document, Span
from clustercoref.formats.text import Tokenised


class Mention(Span):
    """The pair (start, end) of characters, so that `text[start:end]` is the mention."""

    text: str
    tokens: Span  # in the prediction's document
    # The share of the draws that agree. In greedy play, that of the merge that placed it, or None.
    probability: float | None

    def __repr__(self) -> str:
        return f"Mention({self.start}, {self.end}, {self.text!r})"


@dataclass(frozen=True)
class Prediction:
    text: str
    clusters: tuple[tuple[Mention, ...], ...]
    document: Document = field(repr=False)  # the tokens, with the same clusters
    _offsets: tuple[Span, ...] = field(repr=False)

    @classmethod
    def of(
        cls,
        source: Tokenised,
        clusters: Clusters,
        probabilities: dict[Span, float],
        singletons: bool,
    ) -> "Prediction":
        def mention(tokens: Span) -> Mention:
            made = Mention(*source.characters(tokens))
            made.text, made.tokens = source.text[made.start : made.end], tokens
            made.probability = probabilities.get(tokens)
            return made

        found = sorted(sorted(spans) for spans in clusters if singletons or len(spans) > 1)
        mentions = tuple(tuple(map(mention, spans)) for spans in found)
        return cls(source.text, mentions, source.document.with_clusters(found), source.offsets)

    def rewritten(self) -> str:
        """The text with each third-person pronoun replaced by its entity's best name."""
        return rewrite(Tokenised(self.document, self.text, self._offsets))

    def entities(self) -> list[Entity]:
        """Each cluster with its names and its count of mentions, the most mentioned first."""
        return main_entities(Tokenised(self.document, self.text, self._offsets))

    def as_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "clusters": [[list(mention) for mention in cluster] for cluster in self.clusters],
            "probabilities": [[m.probability for m in cluster] for cluster in self.clusters],
        }
