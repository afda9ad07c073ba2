"""Intervals by the paired bootstrap (Efron and Tibshirani 1993), over seeds and documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.experiments.evaluation.comparison.results import Results
from clustercoref.metrics.definitions import CONLL, METRICS
from clustercoref.metrics.scores import Counts

RESAMPLES = 5000
Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """A value with its 95% percentile interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        """The first draw is the data as it is."""
        return cls(float(draws[0]), *np.percentile(draws[1:], [2.5, 97.5]).tolist())


def resampled_scores(systems: Sequence[Results], metric: str) -> Floats:
    """[systems, 1 + RESAMPLES]: F1, averaged over each fold's seeds and then over the folds.

    Within a fold, all systems get the same draw of documents, and those that have the same seeds
    get the same draw of seeds. So the difference of two rows is a paired difference.
    """
    totals = np.zeros((len(systems), 1 + RESAMPLES))
    for number, fold in enumerate(sorted(systems[0])):
        documents = len(next(iter(systems[0][fold].values())))
        document_counts = _draws(documents, [number, 0])
        for total, results in zip(totals, systems, strict=True):
            seeds = sorted(results[fold])
            seed_counts = _draws(len(seeds), [number, len(seeds), *seeds])
            by_seed = [_f1(results[fold][seed], document_counts, metric) for seed in seeds]
            total += (seed_counts * np.transpose(by_seed)).mean(axis=1)
    return totals / len(systems[0])


def _draws(size: int, seed: list[int]) -> Floats:
    """[1 + RESAMPLES, size]: how often each item is drawn. The first row has each once."""
    drawn = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.vstack([np.ones(size), drawn])


def _f1(documents: list[Counts], document_counts: Floats, metric: str) -> Floats:
    """The corpus score of each draw: counts are summed before they are divided."""
    scores = []
    for name in CONLL if metric == "conll" else [metric]:
        sums = document_counts @ np.array([counts[name] for counts in documents])
        scores.append([METRICS[name].score(row).f1 for row in sums.tolist()])
    return np.asarray(np.mean(scores, axis=0))
