"""Each run of a sweep is one `clustercoref train --resume` process, so no fault stops another."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.provenance import checksums, weights_checksum
from clustercoref.experiments.runs.resuming import MAY_CHANGE, changed_settings
from clustercoref.files import write_text

_COMMIT = re.compile("[0-9a-f]{40}")
_AFRESH = "move it away to train it afresh, or choose another --out"


class Process(NamedTuple):
    command: list[str]
    environment: dict[str, str]  # what it adds to the one that it starts in
    log: Path
    log_start: int  # what comes before is from earlier tries

    def last_words(self) -> str:
        written = self.log.read_bytes()[self.log_start :].decode(errors="replace")
        return written.strip().rpartition("\n")[2]


class Job(NamedTuple):
    name: str
    config: Config
    sweep: Path  # the folder of all the runs
    allow: Collection[str] = ()

    @property
    def run(self) -> Run:
        return Run(self.sweep / self.name)

    def done(self) -> bool:
        """Finished with this config. With another, `train` goes on or says why it cannot."""
        try:
            return self.run.finished() and not self.changes()
        except InputError:
            return False

    def changes(self) -> dict[str, tuple[object, object]]:
        """It is no change that a run has stored a branch's commit, or the gold's singletons."""
        return {
            key: (stored, planned)
            for key, (stored, planned) in changed_settings(self.run.config, self.config).items()
            if (not key.endswith(".revision") or _COMMIT.fullmatch(str(planned)))
            and (key, planned) != ("data.singletons", None)
        }

    def file(self, kind: str) -> Path:
        return self.sweep / "jobs" / f"{self.name}.{kind}"

    def prepare(self) -> Process:
        config, log = self.file("yaml"), self.file("log")
        write_text(config, self.config.as_yaml())
        log.touch()
        command = [sys.executable, "-P", "-m", "clustercoref.experiments", "train", "--resume"]
        command += ["--config", str(config), "--out", str(self.run.folder)]
        command += [f"--allow={name}" for name in self.allow]
        threads = {"OMP_NUM_THREADS": str(self.config.threads)}
        return Process(command, threads, log, log.stat().st_size)


class Launcher(Protocol):
    """Where jobs run. Each job that is started comes out of `ended` once, unless it is stopped."""

    def start(self, jobs: Sequence[Job]) -> None: ...

    def ended(self) -> dict[str, str | None]:
        """Wait a moment, and give the jobs that are over by name, each failure with its cause."""

    def stop(self, name: str) -> None: ...

    def stop_all(self) -> None: ...


def check_unchanged(jobs: Iterable[Job]) -> None:
    """Refuse to count, or to go on with, a run that had other settings, data or first weights."""
    known: dict[str, dict[str, set[str]]] = {}
    sources: dict[Path, str | None] = {}
    for job in jobs:
        run, data = job.run, job.config.data
        try:
            if not (run.exists() and run.history):
                continue
            changes = job.changes()
        except InputError:  # a damaged run fails alone, in its own job
            continue
        for key, (stored, planned) in changes.items():
            if key not in MAY_CHANGE:
                raise InputError(
                    f"{run.folder} was started with {key}={stored}, not {planned}; {_AFRESH}"
                )
        if repr(data) not in known:
            known[repr(data)] = {split: checksums(data.load(split)) for split in ("train", "dev")}
        for split, now in known[repr(data)].items():
            if run.record["data"][split]["sha256"] not in now:
                raise InputError(
                    f"the {split} data has changed since {run.folder} was started; {_AFRESH}"
                )
        _check_source(job, sources)


def _check_source(job: Job, checksums: dict[Path, str | None]) -> None:
    """A run that recorded no checksum passes, and so does one whose source has been deleted."""
    run, config = job.run, job.config
    key, name = "start_from" if config.start_from else "init", config.source
    if not (name and (source := run_of(name)) and (stored := run.record.get("source_sha256"))):
        return
    if source.folder not in checksums:
        checksums[source.folder] = weights_checksum(source)
    if checksums[source.folder] not in (stored, None):
        raise InputError(
            f"{run.folder} was started with {key}={name}, whose best weights have changed since; "
            f"move {run.folder.name} away to train it afresh, or choose another --out"
        )
