"""Refusing runs whose scores cannot be pooled or paired."""

from collections.abc import Mapping, Sequence

from clustercoref.errors import InputError
from clustercoref.experiments.evaluation.comparison.corpora import Fold, Part, recorded
from clustercoref.experiments.evaluation.comparison.systems import System
from clustercoref.experiments.runs.folder import Run

_ADVICE = "; to compare systems that were trained on different data, name a corpus with --data"


def check_pairing(systems: Sequence[System], parts: Mapping[Run, Part]) -> None:
    _check_folds(systems, parts)
    _check_apart(parts)
    if any(part.fold.trained_on for part in parts.values()):
        _check_dev(list(parts))
    else:
        for system in systems:
            _check_unchanged(system.runs)
    for system in systems:
        _check_twins(system, parts)


def _check_folds(systems: Sequence[System], parts: Mapping[Run, Part]) -> None:
    for system in systems:
        own = {parts[run].fold for run in system.runs}
        for run, (fold, _, _) in parts.items():
            if fold not in own:
                raise InputError(
                    f"cannot pair runs with different data: {system.name!r} has no run with the "
                    f"documents and mentions of {run.folder} (fold {run.config.data.fold})"
                    + (_ADVICE if fold.trained_on else "")
                )


def _check_apart(parts: Mapping[Run, Part]) -> None:
    """Folds are resampled as independent, which they are only if no document is in two."""
    first: dict[str, Run] = {}
    for run, (fold, _, documents) in parts.items():
        for document in documents:
            if parts[other := first.setdefault(document.fingerprint, run)].fold != fold:
                raise InputError(
                    f"cannot pair runs with different data: {other.folder} and {run.folder} are "
                    f"both scored on {document.id!r}, but their training or scored documents differ"
                    + (_ADVICE if fold.trained_on else "")
                )


def _check_dev(runs: Sequence[Run]) -> None:
    """Dev data picks the weights, so another dev set is neither another seed nor another fold."""
    first: dict[str, Run] = {}
    for run in runs:
        other = first.setdefault(recorded(run, "train"), run)
        if recorded(other, "dev") != recorded(run, "dev"):
            raise InputError(
                f"cannot pair runs with different dev data: {other.folder} and {run.folder} were "
                f"trained on the same documents, but chose their best epochs on others{_ADVICE}"
            )


def _check_unchanged(runs: Sequence[Run]) -> None:
    """The runs of such a system name the same files."""
    first: dict[int, Run] = {}
    for run in runs:
        other = first.setdefault(run.config.data.fold, run)
        for split in ("train", "dev"):
            if recorded(other, split) != recorded(run, split):
                raise InputError(
                    f"cannot pool {other.folder} and {run.folder}: their {split} data changed "
                    "between the two"
                )


def _check_twins(system: System, parts: Mapping[Run, Part]) -> None:
    seen: dict[tuple[Fold, int], Run] = {}
    for run in system.runs:
        fold, replicate, _ = parts[run]
        if (twin := seen.setdefault((fold, replicate), run)) is not run:
            raise InputError(
                f"{twin.folder} and {run.folder} have the same config, data and seed; "
                "counting both would narrow the interval"
            )
