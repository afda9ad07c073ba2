"""Each run of a sweep is one `clustercoref train --resume` process, here or on Slurm."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.resuming import changed_settings
from clustercoref.files import write_text

_COMMIT = re.compile("[0-9a-f]{40}")
# sbatch refuses both of such a pair.
_RIVALS = (("mem", "mem_per_cpu"), ("mem", "mem_per_gpu"), ("cpus_per_task", "cpus_per_gpu"))


class Job(NamedTuple):
    name: str
    config: Config
    sweep: Path  # the folder of all the runs

    @property
    def run(self) -> Run:
        return Run(self.sweep / self.name)

    @property
    def log(self) -> Path:
        return self.sweep / "jobs" / f"{self.name}.log"

    def done(self) -> bool:
        """Finished with this config. With another, `train` goes on or says why it cannot."""
        try:
            finished = self.run.finished()
            changes = changed_settings(self.run.config, self.config) if finished else {}
        except InputError:
            return False
        # A run stores the commit that its config's branch name stood for.
        return finished and all(
            key.endswith(".revision") and not _COMMIT.fullmatch(str(planned))
            for key, (_, planned) in changes.items()
        )


Outcome = tuple[Job, str | None]  # with the cause, if it failed


def train_apart(job: Job) -> str | None:
    """In its own process, so that no fault of one job can stop another."""
    config = job.log.with_suffix(".yaml")
    write_text(config, job.config.as_yaml())
    command = [sys.executable, "-P", "-m", "clustercoref.experiments", "train", "--resume"]
    command += ["--config", str(config), "--out", str(job.run.folder)]
    environment = {**os.environ, "OMP_NUM_THREADS": str(job.config.threads)}
    with job.log.open("ab") as log:
        code = subprocess.run(command, stdout=log, stderr=log, env=environment).returncode
    if code < 0:
        return f"killed by signal {-code}"
    return job.log.read_text(errors="replace").strip().rpartition("\n")[2] if code else None


def locally(jobs: list[Job], at_once: int) -> Iterator[Outcome]:
    pool = ThreadPoolExecutor(at_once)
    try:
        futures = {pool.submit(train_apart, job): job for job in jobs}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def on_slurm(jobs: list[Job], parameters: Mapping[str, Any]) -> Iterator[Outcome]:
    """Submit one job array and wait for it. An interrupt cancels what is left of it."""
    try:
        import submitit
    except ImportError:
        raise InputError("--slurm needs submitit: pip install submitit") from None
    threads = max(job.config.threads or 1 for job in jobs)
    defaults = {"job_name": "clustercoref", "time": 120, "cpus_per_task": threads, "mem": "8G"}
    for default, rival in _RIVALS:
        if rival in parameters:
            defaults.pop(default, None)
    try:
        executor = submitit.SlurmExecutor(jobs[0].sweep / "jobs" / "slurm")
        executor.update_parameters(**{**defaults, **parameters})
        waiting = dict(zip(executor.map_array(train_apart, jobs), jobs, strict=True))
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot submit to Slurm: {' '.join(str(error).split())}") from None
    try:
        for ended in submitit.helpers.as_completed(list(waiting), poll_frequency=2):
            lost = ended.exception()
            why = f"Slurm job {ended.job_id} ended as {ended.state}; see {ended.paths.stderr}"
            cause = why if lost else ended.result()
            yield waiting.pop(ended), cause
    finally:
        for unfinished in waiting:
            unfinished.cancel(check=False)
