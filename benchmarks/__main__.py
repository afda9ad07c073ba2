"""Measure time and memory on one thread, and print the tables of docs/speed.md."""

import json
import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import Row, markdown

ROOT = Path(__file__).resolve().parents[1]
GROUPS = ["games", "training", "books", "scaling", "scoring", "encoding", "predicting", "viewer"]
ON_REQUEST = ["drawing", "novel", "streaming", "inspecting", "threads", "peers"]


def measure(group: str, corpus: str, checkout: Path) -> list[Row]:
    """In a process of its own, which imports clustercoref from that checkout."""
    command = [sys.executable, "-P", "-m", "benchmarks.worker", group, corpus]
    paths = os.pathsep.join(filter(None, [str(checkout), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
    return [Row(*row) for row in json.loads(subprocess.check_output(command, env=environment))]


def check_out(commit: str, folder: str) -> Path:
    """That commit's code, under today's benchmarks."""
    name = git("-C", ROOT, "rev-parse", "--verify", f"{commit}^{{commit}}")
    git("clone", "--quiet", "--shared", "--no-checkout", ROOT, folder)
    git("-C", folder, "checkout", "--quiet", "--detach", name)
    shutil.copytree(ROOT / "benchmarks", Path(folder, "benchmarks"), dirs_exist_ok=True)
    return Path(folder)


def git(*arguments: str | Path) -> str:
    return subprocess.check_output(["git", *arguments], text=True).strip()


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=GROUPS + ON_REQUEST, help=f"(default: {' '.join(GROUPS)})")
    add("--baseline", metavar="COMMIT", help="also measure this commit's code")
    add("--corpus", default="litbank", help="a named corpus (default: litbank)")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        baseline = check_out(options.baseline, folder) if options.baseline else None
        for group in options.only or GROUPS:
            before = measure(group, options.corpus, baseline) if baseline else []  # it may fail
            rows = measure(group, options.corpus, ROOT)
            print(f"## {group}\n\n{markdown(rows, before, options.baseline)}\n", flush=True)


try:
    main()
except subprocess.CalledProcessError:
    sys.exit("The benchmark failed; the cause is above.")
