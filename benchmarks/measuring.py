"""Clocks and gauges. Time is CPU time, so that other programs on the machine count for little."""

import gc
import os
import resource
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable

Work = Callable[[], object]


def seconds(work: Work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def best_of_three(work: Work) -> float:
    return min(seconds(work) for _ in range(3))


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


def command_seconds(*arguments: object, text: str = "") -> float:
    """Of `clustercoref` with these arguments and this input, from its start to its end."""
    return module_seconds("clustercoref.experiments", *arguments, text=text)


def module_seconds(module: str, *arguments: object, text: str = "") -> float:
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    before = os.times()
    subprocess.run(command, input=text.encode(), stdout=subprocess.DEVNULL, check=True)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def allocated_megabytes(work: Work) -> float:
    """The peak of what Python and NumPy allocate for this work."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def resident_megabytes() -> float:
    """The whole process's peak so far."""
    return megabytes_of(resource.getrusage(resource.RUSAGE_SELF))


def megabytes_of(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
