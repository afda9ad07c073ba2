"""Files stored in format version 1. They are never written again: later code must open them."""

import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from clustercoref import load_corpus, read_documents
from clustercoref.envs import read_trajectory
from clustercoref.experiments import evaluate, load_config, load_policy
from clustercoref.experiments.runs.folder import Run

STORED = Path(__file__).parent / "format1"


@pytest.mark.parametrize("name", ["agent", "mention-pair", "linear", "feedforward", "end-to-end"])
def test_a_run_gives_the_clusters_that_it_gave(name):
    policy, stored = load_policy(STORED / name), read_documents(STORED / f"{name}.brackets")
    found = evaluate(policy, load_corpus("sample")[:2])
    assert found.documents == stored
    assert any(len(cluster) > 1 for document in stored for cluster in document.clusters)


def test_a_run_goes_on_training(cli):
    shutil.copytree(STORED / "agent", "run")
    done = len(Run("run").history)
    cli("train", "--config", "run/config.yaml", "--out", "run", "--resume", "--epochs", 2)
    assert len(Run("run").history) == done + 1


def test_a_run_resumes_after_its_class_has_gained_an_argument(cli, refusal):
    shutil.copytree(STORED / "agent", "run")
    config = Path("run/config.yaml")
    older, removed = re.subn(r" *genres: false\n", "", config.read_text())
    assert removed == 1
    config.write_text(older)
    resume = ("train", "--config", STORED / "config.yaml", "--out", "run", "--resume")
    assert "genres=False, not True" in refusal(*resume, "--policy.pairs.genres", "true")
    done = len(Run("run").history)
    cli(*resume, "--epochs", 2)
    assert len(Run("run").history) == done + 1


def test_a_config_means_what_it_meant():
    def within(old, new):
        return (
            all(within(v, new[k]) for k, v in old.items()) if isinstance(old, dict) else old == new
        )

    now, then = (
        load_config(STORED / "config.yaml", {"best_among": "learner"}),
        Run(STORED / "agent").config,
    )
    assert within(asdict(then), asdict(now))


def test_a_trajectory_replays():
    trajectory = read_trajectory(STORED / "trajectory.json")
    played = trajectory.document.with_clusters(trajectory.clusters)
    assert played == read_documents(STORED / "agent.brackets")[0]
    for now, then in zip(trajectory.replay().steps, trajectory.steps, strict=True):
        assert now.rewards == pytest.approx(then.rewards)


def test_a_newer_trajectory_is_refused_by_name(refusal):
    record = json.loads((STORED / "trajectory.json").read_text())
    Path("newer.json").write_text(json.dumps(record | {"format_version": 2}))
    assert "newer.json: it has format version 2" in refusal("inspect", "newer.json")
