"""The scores of a whole corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from clustercoref.document import Document
from clustercoref.errors import InputError, unknown, warn
from clustercoref.metrics.definitions import CONLL, METRICS
from clustercoref.metrics.matching import MATCHES, matched_by_head
from clustercoref.metrics.metric import Score, Tally
from clustercoref.metrics.table import Key, Partition, check_partitions

Counts = dict[str, Tally]  # by metric


@dataclass(frozen=True)
class Scores:
    """Fractions from 0 to 1: `scores["b3"].f1`, `scores.conll`."""

    by_metric: dict[str, Score]
    singletons: str

    @classmethod
    def of(cls, documents: Sequence[Counts], singletons: str) -> "Scores":
        """Numerators and denominators are summed over the documents before they are divided."""
        if not documents:
            raise InputError("there is no document to score")
        by_metric = {
            name: metric.score(tuple(map(sum, zip(*(d[name] for d in documents), strict=True))))
            for name, metric in METRICS.items()
        }
        return cls(by_metric, singletons)

    def __getitem__(self, metric: str) -> Score:
        return self.by_metric[metric]

    @property
    def conll(self) -> float:
        return sum(self[name].f1 for name in CONLL) / len(CONLL)

    def f1(self, metric: str) -> float:
        return self.conll if metric == "conll" else self[metric].f1

    def as_dict(self) -> dict[str, Any]:
        scores = {name: score._asdict() for name, score in self.by_metric.items()}
        return {**scores, "conll": self.conll, "singletons": self.singletons}


def count(gold: Partition, clusters: Partition, singletons: str) -> Counts:
    key = Key(gold, singletons)
    columns = key.scored(map(key.column, clusters))
    return {name: m.counts(m.tally(columns, key), key) for name, m in METRICS.items()}


def score_clusters(gold: Partition, clusters: Partition, singletons: str = "keep") -> Scores:
    """Score one document's clusters. A mention is anything hashable."""
    check_partitions(gold, clusters)
    return Scores.of([count(gold, clusters, singletons)], singletons)


def score_documents(
    key: Iterable[Document],
    response: Iterable[Document],
    singletons: str = "keep",
    match: str = "exact",
) -> Scores:
    """Score documents against the gold ones of the same id. `match` is "exact" or "head"."""
    if match not in MATCHES:
        raise unknown("match", match, MATCHES)
    golds, answers = _by_id(key, "key"), _by_id(response, "response")
    if not golds.keys() & answers.keys():
        raise InputError(
            f"no document in common: the key has {_some(golds)}, the response {_some(answers)}"
        )
    if missing := [name for name in golds if name not in answers]:
        warn(f"missing from the response, and scored as empty: {_some(missing)}")
    if extra := [name for name in answers if name not in golds]:
        warn(f"not in the key, and ignored: {_some(extra)}")

    counts = []
    for name, gold in golds.items():
        answer = answers.get(name) or gold.without_clusters()
        if len(answer.tokens) != len(gold.tokens):
            raise InputError(
                f"document {name!r} has different token counts: {len(gold.tokens)} in the key, "
                f"{len(answer.tokens)} in the response"
            )
        clusters = answer.clusters
        if match == "head":
            clusters = matched_by_head(gold, clusters, singletons)
        counts.append(count(gold.clusters, clusters, singletons))
    return Scores.of(counts, singletons)


def _by_id(documents: Iterable[Document], side: str) -> dict[str, Document]:
    by_id = {}
    for document in documents:
        if document.id in by_id:
            raise InputError(f"the document name {document.id!r} is used twice in the {side}")
        by_id[document.id] = document
    return by_id


def _some(names: Iterable[str]) -> str:
    listed = list(map(repr, names))
    more = f" and {len(listed) - 3} more" if len(listed) > 3 else ""
    return (", ".join(listed[:3]) or "none") + more
