"""Running jobs on this machine."""

import os
import subprocess
import time
from collections import deque
from collections.abc import Sequence

from clustercoref.experiments.sweeps.jobs import Job, Process

_PAUSE_SECONDS = 0.2


class Local:
    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._waiting: deque[Job] = deque()
        self._running: dict[str, tuple[Process, subprocess.Popen[bytes]]] = {}

    def start(self, jobs: Sequence[Job]) -> None:
        self._waiting += jobs
        while self._waiting and len(self._running) < self._at_once:
            job = self._waiting.popleft()
            process = job.prepare()
            with process.log.open("ab") as log:
                environment = os.environ | process.environment
                child = subprocess.Popen(process.command, stdout=log, stderr=log, env=environment)
            self._running[job.name] = process, child

    def ended(self) -> dict[str, str | None]:
        time.sleep(_PAUSE_SECONDS)
        over = [name for name, (_, child) in self._running.items() if child.poll() is not None]
        causes = {name: _cause(*self._running.pop(name)) for name in over}
        self.start([])
        return causes

    def stop(self, name: str) -> None:
        _, child = self._running.pop(name)
        child.kill()  # a run can be resumed whenever it is killed
        child.wait()

    def stop_all(self) -> None:
        self._waiting.clear()
        for name in list(self._running):
            self.stop(name)


def _cause(process: Process, child: subprocess.Popen[bytes]) -> str | None:
    if child.returncode < 0:
        return f"killed by signal {-child.returncode}"
    return (process.last_words() or f"exit code {child.returncode}") if child.returncode else None
