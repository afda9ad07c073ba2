"""`predict` on a text as long as a novel, which takes minutes."""

from collections.abc import Iterator

from benchmarks.measuring import resident_megabytes
from benchmarks.predicting import warm
from benchmarks.tables import Row
from benchmarks.workload import Workload


def measure(workload: Workload) -> Iterator[Row]:
    yield warm(workload, workload.book_tokens)
    yield Row("the process's peak memory", resident_megabytes(), "MB")
