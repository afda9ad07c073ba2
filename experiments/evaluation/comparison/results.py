"""Scoring each run document by document."""

from collections.abc import Callable, Sequence

from clustercoref.agents import BatchPolicy
from clustercoref.agents.core.decoding import resolve_all
from clustercoref.experiments.evaluation.comparison.corpora import Fold, ScoredCorpus
from clustercoref.experiments.evaluation.comparison.systems import System
from clustercoref.experiments.runs.folder import Run
from clustercoref.metrics.matching import matched
from clustercoref.metrics.scores import Counts, count
from clustercoref.terminal import progress

Results = dict[Fold, dict[int, list[Counts]]]  # by fold, then replicate, then document


def score_systems(
    systems: Sequence[System], corpora: Sequence[ScoredCorpus], load: Callable[[Run], BatchPolicy]
) -> list[list[Results]]:
    """By corpus, then system. Every run is played afresh, so no figure can be stale."""
    results: list[list[Results]] = [[{} for _ in systems] for _ in corpora]
    pending = [(number, run) for number, system in enumerate(systems) for run in system.runs]
    for number, run in progress(pending, "scoring"):
        policy = load(run)
        for (_, singletons, parts), by_system in zip(corpora, results, strict=True):
            fold, replicate, gold = parts[run]
            found = resolve_all(policy, progress(gold, "playing")).documents
            by_system[number].setdefault(fold, {})[replicate] = [
                count(key.clusters, matched(key, response, singletons), singletons)
                for key, response in zip(gold, found, strict=True)
            ]
    return results
