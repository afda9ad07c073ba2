"""Running jobs on Slurm: submitit submits them, and `squeue` says how they ended.

submitit's own watch over jobs is not used. It needs accounting, which a cluster may lack, and it
takes a requeued or suspended job for one that has ended.
"""

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clustercoref.errors import InputError, warn
from clustercoref.experiments.sweeps.jobs import Job, Process
from clustercoref.extras import needs_extra
from clustercoref.files import read_json, read_text, write_json
from clustercoref.terminal import say

_DEFAULTS = {"job_name": "clustercoref", "time": 120, "mem": "8G", "signal_delay_s": 0}
# sbatch refuses both of such a pair.
_RIVALS = (("mem", "mem_per_cpu"), ("mem", "mem_per_gpu"), ("cpus_per_task", "cpus_per_gpu"))
_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0  # seconds; Slurm forgets a job 300 after its end


class _Submitted(NamedTuple):
    job: Job
    process: Process
    id: str
    errors: Path  # Slurm's own


class Slurm:
    def __init__(self, parameters: Mapping[str, Any], at_once: int | None) -> None:
        if not isinstance(minutes := parameters.get("time", 0), int):
            raise InputError(f"--slurm time must be whole minutes, not {minutes!r}")
        for key in ("nodes", "ntasks_per_node"):
            if parameters.get(key, 1) != 1:
                raise InputError(f"--slurm {key} must be 1, since a run is one process")
        self._parameters = ({"array_parallelism": at_once} if at_once else {}) | dict(parameters)
        if teardown := parameters.get("teardown"):  # or its success would hide the run's failure
            self._parameters["teardown"] = ["run_status=$?", *teardown, "exit $run_status"]
        self._submitted: dict[str, _Submitted] = {}
        self._pause = _FIRST_PAUSE

    def start(self, jobs: Sequence[Job]) -> None:
        """Jobs that an earlier command left in the queue are watched, and not submitted again."""
        self._find_again([job for job in jobs if job.file("slurm").exists()])
        if new := [job for job in jobs if job.name not in self._submitted]:
            self._submit(new)
        if jobs:
            self._pause = _FIRST_PAUSE

    def _find_again(self, jobs: Sequence[Job]) -> None:
        if (states := _queue() if jobs else {}) is None:
            raise InputError("Slurm does not say whether this sweep's jobs still run; try again")
        found = {}  # taken over only at the end, since a refusal cancels the jobs that are watched
        for job in jobs:
            match read_json(job.file("slurm")):
                case {"id": str(id), "errors": str(errors), "log_start": int(log_start)}:
                    if id not in states or states[id] in _ENDED:
                        continue
                case _:
                    raise InputError(f"{job.file('slurm')} is damaged; delete it")
            if read_text(job.file("yaml")) != job.config.as_yaml():
                raise InputError(
                    f"Slurm job {id} still has {job.name} with other settings; wait for it, or "
                    f"run `scancel {id}`"
                )
            process = job.prepare()._replace(log_start=log_start)
            found[job.name] = _Submitted(job, process, id, Path(errors))
            say(f"{job.name} is still Slurm job {id}")
        self._submitted |= found

    def _submit(self, jobs: Sequence[Job]) -> None:
        """As one job array."""
        with needs_extra("slurm", "--slurm"):
            import submitit
        defaults = {**_DEFAULTS, "cpus_per_task": max(job.config.threads or 1 for job in jobs)}
        for default, rival in _RIVALS:
            if rival in self._parameters:
                defaults.pop(default, None)
        try:
            executor = submitit.SlurmExecutor(jobs[0].sweep / "jobs" / "slurm")
            executor.update_parameters(**{**defaults, **self._parameters})
            processes = [job.prepare() for job in jobs]
            handles = executor.map_array(_become, processes)
        except (RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"cannot submit to Slurm: {' '.join(str(error).split())}") from None
        for job, process, handle in zip(jobs, processes, handles, strict=True):
            self._submitted[job.name] = _Submitted(job, process, handle.job_id, handle.paths.stderr)
            record = {"id": handle.job_id, "errors": str(handle.paths.stderr)}
            write_json(job.file("slurm"), record | {"log_start": process.log_start})

    def ended(self) -> dict[str, str | None]:
        time.sleep(self._pause)
        self._pause = min(1.1 * self._pause, _LONGEST_PAUSE)
        if (states := _queue()) is None:
            return {}
        now = {name: states.get(submitted.id) for name, submitted in self._submitted.items()}
        over = {name: state for name, state in now.items() if state is None or state in _ENDED}
        return {name: _cause(self._submitted.pop(name), state) for name, state in over.items()}

    def stop(self, name: str) -> None:
        _cancel([self._submitted.pop(name).id])

    def stop_all(self) -> None:
        if self._submitted:
            _cancel([self._submitted.pop(name).id for name in list(self._submitted)])


def parameter(pair: str) -> tuple[str, object]:
    """From KEY=VALUE, in the type that submitit wants."""
    name, equals, text = pair.partition("=")
    if not equals:
        raise InputError(f"--slurm takes KEY=VALUE pairs, not {pair!r}")
    key = name.replace("-", "_")
    if key in ("setup", "teardown", "srun_args"):
        return key, shlex.split(text) if key == "srun_args" else [text]
    return key, int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, text)


def _become(process: Process) -> None:
    """On the node. Training takes submitit's place, so its fate is the one that Slurm records."""
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)  # the warning of the time limit
    with process.log.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    os.execve(process.command[0], process.command, os.environ | process.environment)


def _slurm(*command: str) -> subprocess.CompletedProcess[str]:
    """Without the variables by which a user's shell filters jobs."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def _queue() -> dict[str, str] | None:
    """The state of each of the user's jobs, or None while Slurm does not answer."""
    flags = ("--all", "--array", "--states=all", "--noheader", "--format=%i %T")
    reply = _slurm("squeue", f"--user={os.getuid()}", *flags)
    if reply.returncode:
        warn(f"squeue failed, and will be tried again: {reply.stderr.strip()}")
        return None
    return {line.split()[0]: line.split()[-1] for line in reply.stdout.splitlines() if line.strip()}


def _cancel(ids: list[str]) -> None:
    if (reply := _slurm("scancel", *ids)).returncode:
        warn(f"Slurm jobs {' '.join(ids)} may still be running: {reply.stderr.strip()}")


def _cause(submitted: _Submitted, state: str | None) -> str | None:
    """A waiting task of an array leaves no trace when it is cancelled."""
    job, process, id, errors = submitted
    if state == "COMPLETED" or job.done():
        return None
    if state is None:
        return f"Slurm job {id} left the queue unfinished"
    details = process.last_words() if state == "FAILED" else ""
    details = details or (f"see {errors}" if errors.exists() else "it never started")
    return f"Slurm job {id} ended as {state}; {details}"
