"""Two threads against one. This alone is timed by the clock, so it needs two idle cores."""

import time
from collections.abc import Iterator
from dataclasses import replace

import torch

from benchmarks.encoding import encoding
from benchmarks.games import oracle_step
from benchmarks.tables import Row
from benchmarks.workload import Workload


def measure(workload: Workload) -> Iterator[Row]:
    work, taken = encoding(workload), []
    for threads in (2, 1):
        torch.set_num_threads(threads)
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    yield Row("encoding three texts of LitBank", taken[0], "s", "one thread", taken[1])
    for games in (workload.games, 8 * workload.games):
        sized = replace(workload, games=games, steps=workload.steps * workload.games // games)
        two, one = (oracle_step(sized, clock=time.perf_counter, threads=n) for n in (2, 1))
        yield Row(f"a step of one of {games:,} games", two, "µs", "one thread", one)
