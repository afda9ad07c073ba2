"""Run a command beside a fresh copy of the source, laid out as it is once installed.

    python .ci/assembled.py mypy
    python .ci/assembled.py lint-imports

Such tools take a module's name from its path, so they need `envs` inside `clustercoref`.
"""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "build" / "assembled"
PLACES = {
    "clustercoref": "clustercoref",
    "envs": "clustercoref/envs",
    "agents": "clustercoref/agents",
    "experiments": "clustercoref/experiments",
    "benchmarks": "benchmarks",
}


def assemble() -> None:
    not_source = shutil.ignore_patterns("__pycache__", "*.safetensors")
    for folder, place in PLACES.items():
        shutil.rmtree(COPY / place, ignore_errors=True)
        shutil.copytree(ROOT / folder, COPY / place, ignore=not_source)
    shutil.copy(ROOT / "pyproject.toml", COPY)


if __name__ == "__main__":
    assemble()
    sys.exit(subprocess.run(sys.argv[1:], cwd=COPY).returncode)
