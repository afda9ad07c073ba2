"""Scoring each run document by document."""

from collections.abc import Mapping, Sequence

from clustercoref.experiments.evaluation.comparison.corpora import Fold, ScoredCorpus
from clustercoref.experiments.evaluation.comparison.loading import Loaders
from clustercoref.experiments.evaluation.comparison.systems import System
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.provenance import warn_of_seen
from clustercoref.metrics.scores import Counts, count
from clustercoref.terminal import progress

Results = dict[Fold, dict[int, list[Counts]]]  # by fold, then replicate, then document


def score_systems(
    systems: Sequence[System], corpora: Sequence[ScoredCorpus], loaders: Mapping[Run, Loaders]
) -> list[list[Results]]:
    """By corpus, then system. Every run is played afresh, so no figure can be stale."""
    results: list[list[Results]] = [[{} for _ in systems] for _ in corpora]
    pending = [(number, run) for number, system in enumerate(systems) for run in system.runs]
    for number, run in progress(pending, "scoring"):
        policy = loaders[run].policy()
        for (title, singletons, parts), by_system in zip(corpora, results, strict=True):
            fold, replicate, gold = parts[run]
            warn_of_seen(run.record, gold, f"{title} that {run.folder} is scored on")
            found = evaluate(policy, gold, singletons).documents
            by_system[number].setdefault(fold, {})[replicate] = [
                count(key.clusters, response.clusters, singletons)
                for key, response in zip(gold, found, strict=True)
            ]
    return results
