"""`predict` on a long JSON Lines file and on its tenth, with a model that costs next to nothing."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL, CalledProcessError, Popen
from tempfile import TemporaryDirectory

from benchmarks.measuring import megabytes_of
from benchmarks.tables import Row
from benchmarks.workload import Workload

_PREDICT = "-m clustercoref.experiments predict --json --model string-match --detector rules"


def measure(workload: Workload) -> Iterator[Row]:
    lines = 500 * workload.texts
    _cost(1)  # compiles
    (few_seconds, few_megabytes), (seconds, megabytes) = _cost(lines // 10), _cost(lines)
    yield Row(f"`predict` on {lines:,} short texts", seconds, "s", "a tenth", few_seconds)
    yield Row("the process's peak memory", megabytes, "MB", "a tenth", few_megabytes)


def _cost(lines: int) -> tuple[float, float]:
    """Each text has a word of its own, since whatever remembers words would grow with those."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        with path.open("w") as file:
            for i in range(lines):
                print(json.dumps({"text": f"She lost her ticket{i}"}), file=file)
        with Popen([sys.executable, "-P", *_PREDICT.split(), path], stdout=DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise CalledProcessError(status, process.args)
    return usage.ru_utime + usage.ru_stime, megabytes_of(usage)
