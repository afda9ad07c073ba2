"""Scoring each run document by document, once it is clear that the runs can be paired."""

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import NamedTuple

from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.experiments.console import progress
from clustercoref.experiments.evaluation.comparison.systems import System
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.models import load_policy
from clustercoref.experiments.runs.provenance import checksum, warn_of_seen
from clustercoref.metrics.scores import Counts, count


class Fold(NamedTuple):
    """Checksums of a run's training documents and scored documents, mentions included."""

    trained_on: str
    scored_on: str


Results = dict[Fold, dict[int, list[Counts]]]  # by fold, then seed, then document


def score_systems(
    systems: Sequence[System], split: str, device: str = "cpu", allow: Collection[str] = ()
) -> list[Results]:
    """Every run is played afresh with its best weights, so no figure can be stale."""
    runs = [run for system in systems for run in system.runs]
    _check_settings(runs)
    splits = {data: data.load(split) for data in {run.config.data for run in runs}}
    folds = {
        run: Fold(run.record["data"]["train"]["sha256"], checksum(splits[run.config.data]))
        for run in runs
    }
    _check_folds(systems, folds)
    _check_apart(folds, {run: splits[run.config.data] for run in runs})

    results: list[Results] = [{} for _ in systems]
    pending = [(run, into) for s, into in zip(systems, results, strict=True) for run in s.runs]
    for run, into in progress(pending, "scoring"):
        gold, singletons = splits[run.config.data], run.config.data.singletons or "keep"
        warn_of_seen(run.record, gold, f"the {split} split of {run.folder}")
        policy = load_policy(run.folder, device=device, allow=allow)
        found = evaluate(policy, gold, singletons).documents
        into.setdefault(folds[run], {})[run.config.seed] = [
            count(key.clusters, response.clusters, singletons)
            for key, response in zip(gold, found, strict=True)
        ]
    return results


def _check_settings(runs: Sequence[Run]) -> None:
    settings = {
        "data.name": "corpora",
        "data.singletons": "singleton settings",
        "mentions": "mentions",
    }
    for key, what in settings.items():
        by_value = {attrgetter(key)(run.config) or "own files": run.folder for run in runs}
        if len(by_value) > 1:
            examples = ", ".join(f"{folder} has {value}" for value, folder in by_value.items())
            raise InputError(f"cannot pair runs with different {what}: {examples}")


def _check_folds(systems: Sequence[System], folds: dict[Run, Fold]) -> None:
    for system in systems:
        seen: dict[tuple[Fold, int], Run] = {}
        for run in system.runs:
            if (twin := seen.setdefault((folds[run], run.config.seed), run)) is not run:
                raise InputError(
                    f"{twin.folder} and {run.folder} have the same config, data and seed; "
                    "counting both would narrow the interval"
                )
        own = {fold for fold, _ in seen}
        for run, fold in folds.items():
            if fold not in own:
                raise InputError(
                    f"cannot pair runs with different data: {system.name!r} has no run with the "
                    f"documents and mentions of {run.folder} (fold {run.config.data.fold})"
                )


def _check_apart(folds: dict[Run, Fold], scored: dict[Run, list[Document]]) -> None:
    """Folds are resampled as independent, which they are only if no document is in two."""
    first: dict[str, Run] = {}
    for run, documents in scored.items():
        for document in documents:
            if folds[other := first.setdefault(document.fingerprint, run)] != folds[run]:
                raise InputError(
                    f"cannot pair runs with different data: {other.folder} and {run.folder} are "
                    f"both scored on {document.id!r}, but their training or scored documents differ"
                )
