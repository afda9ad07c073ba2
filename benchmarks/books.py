"""`litbank-long` on a book and on its tenth. Hashed word vectors take the encoder's place."""

from collections.abc import Iterator
from functools import partial

from benchmarks.measuring import resident_megabytes, seconds
from benchmarks.tables import Row
from benchmarks.training import one_epoch
from benchmarks.workload import Workload
from clustercoref.agents import resolve


def measure(workload: Workload) -> Iterator[Row]:
    settings = {**workload.settings, "policy.pairs.encoder": "HashedEncoder"}
    dev = workload.documents("dev")[:1]

    def cost(tokens: int) -> tuple[float, float, float]:
        book = workload.book(tokens)
        training, run = one_epoch("litbank-long", settings, [book], dev)
        return training, seconds(partial(resolve, run.policy, book)), resident_megabytes()

    cost(1)  # compiles and imports
    tenth, whole = cost(workload.book_tokens // 10), cost(workload.book_tokens)
    works = {"an epoch on a book": "s", "resolving it": "s", "the process's peak memory": "MB"}
    for (work, unit), large, small in zip(works.items(), whole, tenth, strict=True):
        yield Row(work, large, unit, "its tenth", small)
