"""A run folder that was cut, changed or killed is named as such, and never trained over."""

import json
import shutil
import signal
import subprocess
import sys
import time
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

from clustercoref import InputError
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.tensors import load_tensors, save_tensors

RESUME = ("train", "--out", "run", "--resume")


@pytest.fixture
def run(cli, sample_run):
    return Path(shutil.copytree(sample_run, "run"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("[!.]*.*")}


def test_a_config_cut_at_any_line_is_refused(refusal, run):
    lines = (run / "config.yaml").read_text().splitlines(keepends=True)
    for kept in range(len(lines)):
        (run / "config.yaml").write_text("".join(lines[:kept]))
        with pytest.raises(InputError, match=r"config\.yaml is damaged"):
            _ = Run(run).config
    before = contents(run)
    for flags in ([], ["--config", "sample"], ["--config", run / "config.yaml"]):
        assert "config.yaml is damaged" in refusal(*RESUME, *flags)
    assert contents(run) == before


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        (["best.safetensors"], "best.safetensors is missing"),
        (["history.json", "checkpoint.safetensors"], "history.json is missing"),
    ],
)
def test_a_run_with_lost_files_is_neither_done_nor_resumed(refusal, run, lost, message):
    for name in lost:
        (run / name).unlink()
    before = contents(run)
    assert not Run(run).finished()
    assert message in refusal(*RESUME)
    assert contents(run) == before


@pytest.mark.parametrize(
    ("name", "keys", "value", "message"),
    [
        ("run.json", ["format_version"], None, "format_version cannot be None"),
        ("run.json", ["data"], {}, "data lacks 'train'"),
        ("run.json", ["data", "dev", "sha256"], 3, "data.dev.sha256 cannot be 3"),
        ("run.json", ["trained_on", 0], [], "trained_on[0] cannot be []"),
        ("history.json", [2], "x", "[2] cannot be 'x'"),
        ("history.json", [0, "train"], None, "[0].train cannot be None"),
        ("history.json", [1, "dev", "conll"], "high", "[1].dev.conll cannot be 'high'"),
        ("history.json", [1, "dev", "conll"], float("nan"), "[1].dev.conll cannot be nan"),
        ("history.json", [1, "dev", "b3"], {}, "[1].dev.b3 lacks 'recall'"),
    ],
)
def test_damage_deep_in_a_file_is_named(refusal, run, name, keys, value, message):
    stored = json.loads((run / name).read_text())
    reduce(getitem, keys[:-1], stored)[keys[-1]] = value
    (run / name).write_text(json.dumps(stored))
    before = contents(run)
    assert f"{name} is damaged: {message}" in refusal(*RESUME)
    assert contents(run) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [("best", ("evaluate", "--model", "run")), ("best", RESUME), ("checkpoint", RESUME)],
)
def test_one_changed_bit_of_the_weights_is_seen(refusal, run, name, command):
    path = run / f"{name}.safetensors"
    data = bytearray(path.read_bytes())
    data[-1000] ^= 1
    path.write_bytes(data)
    assert f"{path} is damaged: its numbers do not match its checksum" in refusal(*command)


def test_tensors_of_any_kind_come_back_and_open_without_this_package(tmp_path):
    tensors = {
        "half": torch.ones(2, 3, dtype=torch.bfloat16).T,
        "count": torch.tensor(3),
        "flags": torch.tensor([True, False]),
        "empty": torch.zeros(0, 4),
    }
    save_tensors(tensors, path := tmp_path / "weights.safetensors")
    torch.testing.assert_close(load_tensors(path), tensors)
    torch.testing.assert_close(load_file(path), tensors)


def on_a_gpu():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize(
    "allocate", [lambda: torch.empty(2**60, dtype=torch.uint8), lambda: np.empty(2**57), on_a_gpu]
)
def test_running_out_of_memory_is_one_message(cli, run, monkeypatch, allocate):
    # Here, where other errors mean a damaged checkpoint.
    monkeypatch.setattr(Trainer, "restore", lambda *_: allocate())
    before = contents(run)
    [message] = cli(*RESUME, code=1).err.splitlines()
    assert message.startswith("error: out of memory;")
    assert contents(run) == before


def test_a_network_too_large_for_memory_is_one_message(cli, quick):
    flags = ["--policy.pairs.hidden_size", 10**15]
    assert cli("train", *quick, *flags, code=1).err.startswith("error: out of memory;")


KILLED_BEFORE_THE_SECOND_CHECKPOINT = """
import os, pathlib, signal, sys
from clustercoref.experiments.cli import main

def replace(partial, target):
    if target.name == "checkpoint.safetensors" and target.exists():
        os.kill(os.getpid(), signal.SIGKILL)
    os.replace(partial, target)

pathlib.Path.replace = replace
main(sys.argv[1:])
"""


def points(folder):
    """Each curve's steps, as each of TensorBoard's two Python readers gives them."""
    old = event_accumulator.EventAccumulator(f"{folder}/logs").Reload()
    new = plugin_event_accumulator.EventAccumulator(f"{folder}/logs").Reload()
    return (
        {tag: [event.step for event in old.Scalars(tag)] for tag in old.Tags()["scalars"]},
        {tag: [event.step for event in new.Tensors(tag)] for tag in new.Tags()["tensors"]},
    )


def test_tensorboard_sees_each_step_once_after_a_kill_and_a_resume(cli, quick):
    script = [sys.executable, "-c", KILLED_BEFORE_THE_SECOND_CHECKPOINT]
    assert subprocess.run([*script, "train", *quick, "--out", "run"]).returncode == -signal.SIGKILL
    assert points("run")[0]["dev/conll"] == [4, 8]
    cli("train", *quick, "--out", "whole")
    time.sleep(1)  # event files are read in the order of their names, which give whole seconds
    cli(*RESUME)
    assert points("run") == points("whole")
    assert [curves["dev/conll"] for curves in points("run")] == [[4, 8, 12]] * 2
