"""What users of version 0.2 stored and wrote. `version-0.2/` is never written again."""

import shutil
import sys
from pathlib import Path

import pytest

from clustercoref import load_corpus, read_documents
from clustercoref.envs import read_trajectory
from clustercoref.experiments import evaluate, load_policy
from clustercoref.experiments.runs.folder import Run

RUNS = ["tuned", "linked"]


@pytest.fixture(autouse=True)
def _in_a_copy(cli, tmp_path, monkeypatch):
    """The tuned run names its encoder, which has random weights, by a relative path."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "version-0.2", tmp_path / "stored"))
    monkeypatch.syspath_prepend(Path("examples").absolute())
    yield
    for name in [name for name in sys.modules if name.startswith(("kept_", "upgraded"))]:
        del sys.modules[name]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_gives_the_clusters_that_it_gave(name):
    found = evaluate(load_policy(name), load_corpus("sample")[:2])
    assert found.documents == read_documents(f"{name}.brackets")


@pytest.mark.parametrize("name", RUNS)
def test_a_run_goes_on_training_from_its_config(cli, name):
    done = len(Run(name).history)
    cli("train", "--config", f"{name}.yaml", "--out", name, "--resume", "--epochs", 2)
    assert len(Run(name).history) == done + 1


def test_a_trajectory_replays():
    trajectory = read_trajectory("trajectory.json")
    played = trajectory.document.with_clusters(trajectory.clusters)
    assert played == read_documents("linked.brackets")[0]
    for now, then in zip(trajectory.replay().steps, trajectory.steps, strict=True):
        assert now.rewards == pytest.approx(then.rewards)


def test_the_rule_plays_as_string_match():
    dev, models = load_corpus("sample"), ("kept_rule_policy.SameWords", "string-match")
    rule, built_in = (evaluate(load_policy(model), dev).documents for model in models)
    assert rule == built_in


@pytest.mark.parametrize(
    "flags",
    [
        "--policy kept_trainable_policy.Pooled --reward kept_own_reward.PairF",
        "--policy kept_recurrent_policy.Salience --learner GroupPolicyGradient",
        "--policy.pooling kept_trainable_policy.SoftMaximum",
    ],
)
def test_the_examples_train_and_load(cli, quick, flags):
    cli("train", "--out", "run", *quick, *flags.split())
    dev = Run("run").config.data.load("dev")
    assert (
        evaluate(load_policy("run", weights="last"), dev).as_dict() == Run("run").history[-1]["dev"]
    )


def test_a_policy_of_the_first_interface_loads_once_it_is_upgraded(cli):
    """The run was trained with the changelog's class from before."""
    changes = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    Path("examples/upgraded.py").write_text(changes.split("```python\n")[1].partition("```")[0])
    policy = load_policy("own-policy", allow=["upgraded.BestPair"])
    stored = Run("own-policy").history[0]["dev"]["conll"]
    assert evaluate(policy, load_corpus("sample")).scores.conll == pytest.approx(stored)
    cli("train", "--out", "own-policy", "--resume", "--epochs", 2, "--allow", "upgraded.BestPair")
    assert len(Run("own-policy").history) == 2
