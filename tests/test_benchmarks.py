"""The benchmarks run, on a tiny workload. Their times are not judged."""

import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
import torch

from clustercoref import load_corpus

ROOT = Path(__file__).parents[1]
GROUPS = "drawing games training books scaling encoding predicting novel viewer inspecting threads"
GROUPS += " streaming"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they need Linux or macOS")


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda name: import_module(f"benchmarks.{name}")


@pytest.mark.parametrize("group", GROUPS.split())
def test_a_group_measures_something(group, benchmark_module, detecting_run):
    if group == "viewer" and not shutil.which("chromium"):
        pytest.skip("there is no Chromium")
    model, settings = str(detecting_run), {"policy.pairs.encoder": "HashedEncoder"}
    workload = benchmark_module("workload").Workload(
        "sample", model, model, settings, games=2, steps=9, texts=3, text_tokens=50, book_tokens=200
    )
    workload = replace(workload, novel=("sample", load_corpus("sample", "test")[0].id))
    threads = torch.get_num_threads()
    rows = list(benchmark_module(group).measure(workload))
    torch.set_num_threads(threads)
    assert rows and all(row.value > 0 for row in rows)


def test_the_command_prints_a_group_as_a_table():
    command = [sys.executable, "-m", "benchmarks", "--only", "scoring", "--corpus", "sample"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert lines[:3] == ["## scoring", "", "| work | measured | against | ratio |"]
    assert "scorch" in lines[4]


def test_a_table_sets_each_row_against_its_peer_and_the_baseline(benchmark_module):
    tables = benchmark_module("tables")
    rows = [tables.Row("a", 2, "s", "peer", 4000), tables.Row("b", 1234, "MB")]
    before = [tables.Row("a", 4, "s", "peer", 3000), tables.Row("b", 1000, "MB")]
    assert tables.markdown(rows, before, "old").splitlines() == [
        "| work | measured | against | ratio | at old | ratio to old |",
        "| --- | ---: | ---: | ---: | ---: | ---: |",
        "| a | 2 s | peer: 4,000 s | 1/2,000 | 4 s | 0.5 |",
        "| b | 1,230 MB |  |  | 1,000 MB | 1.23 |",
    ]
