"""`compare`, from its arguments to its rows."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from clustercoref.corpora import Data
from clustercoref.errors import InputError, unknown
from clustercoref.experiments.evaluation.comparison.bootstrap import Estimate, resampled_scores
from clustercoref.experiments.evaluation.comparison.corpora import (
    ScoredCorpus,
    other_corpus,
    own_split,
    the_same,
)
from clustercoref.experiments.evaluation.comparison.curves import check_curves, plot_curves
from clustercoref.experiments.evaluation.comparison.loading import Given, best_policy, find_runs
from clustercoref.experiments.evaluation.comparison.pairing import check_pairing
from clustercoref.experiments.evaluation.comparison.results import Results, score_systems
from clustercoref.experiments.evaluation.comparison.systems import System, group
from clustercoref.experiments.evaluation.comparison.tables import Comparison, Row
from clustercoref.files import PathLike
from clustercoref.metrics.definitions import TITLES
from clustercoref.metrics.table import SINGLETON_SETTINGS

SCORED_SPLITS = ("dev", "test")
Corpora = PathLike | Iterable[PathLike] | Mapping[str, Data]


def compare(
    runs: Given | Iterable[Given],
    *,
    data: Corpora = (),
    data_format: str | None = None,
    split: str = "dev",
    metrics: str | Iterable[str] = "conll",
    baseline: str | None = None,
    singletons: str | None = None,
    curves: PathLike | None = None,
    device: str = "cpu",
    allow: Collection[str] = (),
    allow_seen: bool = False,
    unlabelled: str | None = None,
) -> Comparison:
    """Each system's F1 and its difference from the baseline, with 95% intervals.

    `runs` are run folders, folders of them, or objects with a `folder`. They are scored on their
    own data, or else on each of `data`: named corpora, files, or documents by a name of yours.
    `singletons`, `allow_seen` and `unlabelled` are as for `evaluate`.
    """
    metrics = list(dict.fromkeys([metrics] if isinstance(metrics, str) else metrics))
    _check_choices("metric", metrics or [""], TITLES)
    _check_choices("split", [split], SCORED_SPLITS)
    _check_choices("singleton setting", [singletons] if singletons else [], SINGLETON_SETTINGS)
    others = _by_name(data)
    if data_format and not others:
        raise InputError("--data-format is for the files that --data names")
    found = find_runs(runs)
    systems = group(found, by_corpus=bool(others))
    _check_choices("system", [baseline] if baseline else [], [system.name for system in systems])
    systems.sort(key=lambda system: system.name != baseline)

    mentions = the_same("mentions", {run: run.config.mentions for run in found})
    corpora = [
        other_corpus(found, *named, split, singletons, data_format) for named in others.items()
    ]
    corpora = corpora or [own_split(found, split, singletons)]
    corpora = [corpus.with_labels(unlabelled) for corpus in corpora]
    for corpus in corpora:
        check_pairing(systems, corpus.parts)
    seen = [[corpus.count_seen(s.runs, allow_seen) for s in systems] for corpus in corpora]
    if curves:
        check_curves(systems, Path(curves))

    results = score_systems(
        systems, corpora, lambda run: best_policy(run, found[run], device, allow)
    )
    rows = [
        row
        for corpus, by_system, counts in zip(corpora, results, seen, strict=True)
        for metric in metrics
        for row in _rows(systems, by_system, counts, corpus, metric, mentions)
    ]
    if curves:
        plot_curves(systems, metrics, Path(curves).expanduser())
    few = any(len(seeds) < 2 for by_system in results for r in by_system for seeds in r.values())
    return Comparison(rows, one_seed=few)


def _check_choices(kind: str, chosen: Iterable[str], known: Collection[str]) -> None:
    for name in chosen:
        if name not in known:
            raise unknown(kind, name, known)


def _by_name(data: Corpora) -> dict[str, Data]:
    if isinstance(data, Mapping):
        return dict(data)
    listed = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not all(isinstance(source, str | os.PathLike) for source in listed):
        raise InputError('documents need a name for the table, as in data={"mine": documents}')
    return {os.fspath(source): source for source in listed}


def _rows(
    systems: Sequence[System],
    results: Sequence[Results],
    seen: Sequence[int],
    corpus: ScoredCorpus,
    metric: str,
    mentions: str,
) -> Iterator[Row]:
    draws = resampled_scores(results, metric)
    for number, system in enumerate(systems):
        score = Estimate.of(draws[number])
        difference = Estimate.of(draws[number] - draws[0]) if number else (None, None, None)
        yield Row(
            system=system.name,
            runs=len(system.runs),
            f1=score.value,
            f1_low=score.low,
            f1_high=score.high,
            difference=difference[0],
            difference_low=difference[1],
            difference_high=difference[2],
            data=corpus.title,
            metric=metric,
            documents=corpus.size,
            mentions=mentions,
            singletons=corpus.singletons,
            seen=seen[number],
        )
