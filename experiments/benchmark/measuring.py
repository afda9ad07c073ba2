"""Clocks, and a row of the table."""

import gc
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Work = Callable[[], object]


class Row(NamedTuple):
    work: str
    measured: float
    against: float
    unit: str
    target: float
    faster: bool = False  # the target is how many times less than `against`, not more

    def cells(self) -> list[str]:
        ratio = self.against / self.measured if self.faster else self.measured / self.against
        met = ratio >= self.target if self.faster else ratio <= self.target
        values = (f"{value:.4g} {self.unit}" for value in (self.measured, self.against))
        sign, word = (">=", " faster") if self.faster else ("<=", "")
        outcome = "met" if met else "MISSED"
        return [self.work, *values, f"{ratio:.2f}x{word}", f"{sign} {self.target}", outcome]


def seconds(work: Work) -> float:
    """Of this process's CPU time, so that other programs on the machine count for little."""
    started = time.process_time()
    work()
    return time.process_time() - started


def with_encoder_seconds(work: Work) -> tuple[float, float]:
    """All of its seconds, and those in a Hugging Face model's forward passes."""
    from torch.nn.modules import module
    from transformers import PreTrainedModel

    marks = []

    def mark(called: object, *_: object) -> None:
        if isinstance(called, PreTrainedModel):
            marks.append(time.process_time())

    with module.register_module_forward_pre_hook(mark), module.register_module_forward_hook(mark):
        return seconds(work), sum(marks[1::2]) - sum(marks[::2])


def best_of_three(work: Work) -> float:
    return min(seconds(work) for _ in range(3))


def peak_megabytes(work: Work) -> float:
    """Of what Python and numpy allocate."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


class Process(NamedTuple):
    output: str
    seconds: float  # of CPU time, from its start to its end
    megabytes: float  # its peak resident memory


def python(*arguments: object, path: Path | None = None) -> Process:
    command = [sys.executable, "-P", *map(str, arguments)]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"} | (
        {"PYTHONPATH": str(path)} if path else {}
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    unit = 1 if sys.platform == "darwin" else 1024
    return Process(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)
