"""Runs one group, and prints its rows as JSON."""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module

from benchmarks.workload import Workload
from clustercoref import InputError

name, corpus = sys.argv[1:]
group = import_module(f"benchmarks.{name}")
if torch := sys.modules.get("torch"):
    torch.set_float32_matmul_precision("medium")  # as the command line does
try:
    with redirect_stdout(sys.stderr):
        rows = list(group.measure(Workload(corpus)))
except InputError as error:
    sys.exit(f"error: {error}")
print(json.dumps(rows))
