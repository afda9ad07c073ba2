"""Each run of a sweep is one `clustercoref train --resume` process, so no fault stops another."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.provenance import checksums, weights_checksum
from clustercoref.experiments.runs.resuming import changed_settings, check_may_change
from clustercoref.experiments.sweeps.outcomes import State, SweptRun
from clustercoref.files import write_text

_COMMIT = re.compile("[0-9a-f]{40}")
_AFRESH = "move the run away to train it afresh, or choose another --out"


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
    system: str = ""
    settings: Mapping[str, Any] = {}  # from the grid and the search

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

    def outcome(self, cause: str | None) -> SweptRun:
        state: State = "failed" if cause else "done" if self.done() else "to do"
        score = self.run.best()["dev"]["conll"] if state == "done" else None
        return SweptRun(self.name, self.run.folder, state, dict(self.settings), score, cause)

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
    data_checksums = cache(lambda data, split: checksums(data.load(split)))
    source_checksum = cache(lambda name: (source := run_of(name)) and weights_checksum(source))
    for job in jobs:
        run, config = job.run, job.config
        try:
            if not (run.exists() and run.history):
                continue
            changes = job.changes()
        except InputError:  # a damaged run fails alone, in its own job
            continue
        check_may_change(run, changes)
        for split in ("train", "dev"):
            if run.record["data"][split]["sha256"] not in data_checksums(config.data, split):
                raise InputError(
                    f"the {split} data has changed since {run.folder} was started; {_AFRESH}"
                )
        # A run that recorded no checksum passes, and so does one whose source has been deleted.
        stored = run.record.get("source_sha256")
        if stored and config.source and source_checksum(config.source) not in (stored, None):
            raise InputError(
                f"{run.folder} was started with {'init' if config.init else 'start_from'}="
                f"{config.source}, whose best weights have changed since; {_AFRESH}"
            )
