"""The scores of a whole corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from clustercoref.document import Document
from clustercoref.errors import InputError, unknown, warn
from clustercoref.metrics.definitions import CONLL, METRICS
from clustercoref.metrics.matching import MATCHES, matched, warn_of_unstated_heads
from clustercoref.metrics.metric import Score, Tally
from clustercoref.metrics.pairing import check_same_text, paired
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
        """The mean F1 of MUC, B³ and CEAF-e."""
        return sum(self[name].f1 for name in CONLL) / len(CONLL)

    def f1(self, metric: str) -> float:
        """The F1 of a metric such as "b3", or of "conll"."""
        return self.conll if metric == "conll" else self[metric].f1

    def as_dict(self) -> dict[str, Any]:
        """Each metric's recall, precision and F1, with `conll` and `singletons`, ready for JSON."""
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
    *,
    ignore_words: bool = False,
) -> Scores:
    """Score documents against the gold ones of the same id.

    Args:
        singletons: "keep", as the official scorer does, or "drop".
        match: "exact" or "head".
        ignore_words: Score a response whose words differ from the key's, if it has as many.
    """
    if match not in MATCHES:
        raise unknown("match", match, MATCHES)
    pairs, counts = paired(key, response), []
    for gold, answer in pairs:
        check_same_text(gold, answer, ignore_words)
        counts.append(count(gold.clusters, matched(gold, answer, singletons, match), singletons))
    if match == "head":
        warn_of_unstated_heads(gold for gold, _ in pairs)
    _warn_of_a_bare_key([gold for gold, _ in pairs], singletons)
    return Scores.of(counts, singletons)


def _warn_of_a_bare_key(key: list[Document], singletons: str) -> None:
    largest = max((len(cluster) for gold in key for cluster in gold.clusters), default=0)
    if not largest:
        warn("the key has no cluster, so every score is 0")
    elif largest == 1 and singletons == "drop":
        warn("the key has only singletons, which are dropped, so every score is 0")
    elif largest == 1:
        warn(
            "the key has only singletons, so MUC is 0, as in the official scorer, and the CoNLL "
            "score is at most two thirds"
        )
