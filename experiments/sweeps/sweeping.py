"""`sweep`: search where the file asks for it, then train every run that is not done."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustercoref.errors import InputError, warn
from clustercoref.experiments.config.settings import mapping_settings
from clustercoref.experiments.migrations import sweep_in_format_1
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.sweeps.jobs import Job, Launcher, check_unchanged
from clustercoref.experiments.sweeps.local import Local
from clustercoref.experiments.sweeps.outcomes import Sweep, SweptRun
from clustercoref.experiments.sweeps.plan import TRIALS_FOLDER, Plan, plan
from clustercoref.experiments.sweeps.slurm import Slurm
from clustercoref.files import PathLike
from clustercoref.terminal import say

if TYPE_CHECKING:
    from clustercoref.experiments.sweeps.searching import Searcher

MOST_AT_ONCE = 4  # by default: a LitBank run takes gigabytes of memory


def sweep(
    file: PathLike,
    out: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    slurm: Mapping[str, Any] | None = None,
    dry_run: bool = False,
    allow: Collection[str] = (),
) -> Sweep:
    """Train a sweep file's runs into `out`, with `overrides` such as `{"device": "cuda"}`.

    `jobs` runs train at once, here or, with `slurm`'s parameters, on Slurm. A run that fails
    stops no other, and comes back with its cause. `dry_run` trains nothing.
    """
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1")
    path = Path(file).expanduser()
    folder = Path(out or Path("runs", path.stem)).expanduser().resolve()
    started = [*folder.glob("*/run.json"), *folder.glob(f"{TRIALS_FOLDER}/*/*/run.json")]
    format_1 = sweep_in_format_1(Run(record.parent) for record in started)
    planned = plan(path, mapping_settings(overrides or {}), allow, format_1)
    at_once = jobs or (_fitting(planned) if slurm is None else MOST_AT_ONCE)
    launcher: Launcher = Local(at_once) if slurm is None else Slurm(slurm, jobs)

    chosen = [recipe.job(recipe.name(), folder) for recipe in planned.runs]
    searchers = _searchers(planned, folder)
    check_unchanged(chosen + [job for s in searchers for job in s.jobs])
    undecided: list[SweptRun] = []
    try:
        for searcher in searchers:
            if not dry_run:
                searcher.run(launcher, at_once)
            winners, waiting = _winners(searcher, folder)
            check_unchanged(winners)
            chosen += winners
            undecided += waiting
        causes = {} if dry_run else _train(chosen, launcher)
    finally:
        launcher.stop_all()

    runs = [job.outcome(causes.get(job.name)) for job in chosen]
    result = Sweep(folder, runs + undecided, [t for s in searchers for t in s.trials()])
    _warn_of_twins(chosen)
    for kind, listed in (("trials", result.trials), ("runs", result.runs)):
        if failed := [run.name for run in listed if run.state == "failed"]:
            warn(f"{len(failed)} of {len(listed)} {kind} failed, such as {failed[0]}")
    return result


def _fitting(planned: Plan) -> int:
    recipes = [*planned.runs, *(search.example() for search in planned.searches)]
    threads = max(recipe.config.threads or 1 for recipe in recipes)
    return min(max((os.cpu_count() or 1) // threads, 1), MOST_AT_ONCE)


def _searchers(planned: Plan, folder: Path) -> list["Searcher"]:
    if not planned.searches:
        return []
    from clustercoref.experiments.sweeps.searching import Searcher  # needs Optuna

    return [Searcher(search, folder) for search in planned.searches]


def _winners(searcher: "Searcher", folder: Path) -> tuple[list[Job], list[SweptRun]]:
    """The runs with the best trial's settings; or, while there is none, those that await it."""
    search, trials = searcher.search, searcher.trials()
    done = [number for number, trial in enumerate(trials) if trial.state == "done"]
    unfinished = any(trial.state == "to do" for trial in trials)
    if unfinished or not done:
        names = [recipe.name("trial=N") for recipe in search.recipes]
        waiting = [SweptRun(name, folder / name, "to do") for name in names]
        failed = [replace(run, state="failed", cause="no trial finished") for run in waiting]
        return [], waiting if unfinished else failed
    best = max(done, key=lambda number: trials[number].score or 0)
    settings = trials[best].settings
    say(f"best of {len(trials)}: {trials[best]}, with {shown(settings)}")
    recipes = [search.recipe(settings, repeat) for repeat in range(len(search.recipes))]
    return [recipe.job(recipe.name(f"trial={best}"), folder) for recipe in recipes], []


def shown(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in settings.items())


def _train(jobs: Sequence[Job], launcher: Launcher) -> dict[str, str | None]:
    """By name, the cause of each failure."""
    left = [job for job in jobs if not job.done()]
    logs = f"; their logs are in {left[0].sweep / 'jobs'}" if left else ""
    say(f"{len(left)} of {len(jobs)} runs to do{logs}")
    launcher.start(left)
    causes: dict[str, str | None] = {}
    while len(causes) < len(left):
        for name, cause in launcher.ended().items():
            causes[name] = cause
            say(f"{len(causes)}/{len(left)} {name}: {f'failed: {cause}' if cause else 'done'}")
    return causes


def _warn_of_twins(jobs: Sequence[Job]) -> None:
    """Only training shows a setting that nothing reads, such as a reward under `Supervised`."""
    first: dict[str, Job] = {}
    for job in filter(Job.done, jobs):
        course = repr([(epoch["train"], epoch["dev"]) for epoch in job.run.history])
        twin = first.setdefault(course, job)
        if twin.system != job.system:
            warn(
                f"{twin.name} and {job.name} have the same figures in every epoch: "
                "what sets them apart has had no effect"
            )
