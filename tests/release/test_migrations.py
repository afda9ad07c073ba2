"""Runs and sweeps of format 1 go on by the rules that they were started under."""

import json
import shutil
from pathlib import Path

import pytest

from clustercoref import InputError, load_corpus
from clustercoref.agents import PPO, ClarkManning, HashedEncoder, PairNetwork
from clustercoref.experiments import evaluate, load_config, load_policy, sweep, train
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.sweeps.plan import plan

STORED = Path(__file__).parent / "version-0.2"


def test_a_run_reports_the_weights_that_it_saved_as_best(cli):
    shutil.copytree(STORED / "linked", "run")
    history = Run("run").history
    history[0]["dev"]["conll"] = 1.0
    Path("run/history.json").write_text(json.dumps(history))
    flags = ["train", "--config", STORED / "linked.yaml", "--out", "run", "--resume"]
    for _ in range(2):  # the first time rewrites its config
        assert "best epoch 3" in cli(*flags).out
    assert load_config(STORED / "linked" / "config.yaml").best_among == "learner"


def test_a_run_that_started_from_a_retired_model_opens_and_resumes(cli):
    shutil.copytree(STORED / "linked", "run")
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("start_from: null", "start_from: literary-v1"))
    assert Run("run").config.start_from == "literary-v1"
    found = json.loads(cli("evaluate", "--model", "run", "--json").out)
    assert found["conll"] == pytest.approx(Run("run").best()["dev"]["conll"])
    cli("train", "--out", "run", "--resume")
    named = ["--config", STORED / "linked.yaml", "--start-from", "literary-v1"]
    cli("train", *named, "--out", "run", "--resume", "--epochs", 2)
    assert len(Run("run").history) == 4


def test_a_run_that_was_trained_from_objects_opens_and_resumes(cli):
    def agent(**options):
        return ClarkManning(PairNetwork(HashedEncoder(8, 64), 8, 4, 8, 8), **options)

    shutil.copytree(STORED / "objects", "run")
    documents, [epoch] = load_corpus("sample", "train"), Run("run").history
    data = {"train": documents[:2], "dev": documents[2:4]}
    found = evaluate(load_policy("run", into=agent()), data["dev"])
    assert found.scores.conll == pytest.approx(epoch["dev"]["conll"])
    config = load_config("sample", {"pretrain_epochs": 0, "epochs": 2})
    with pytest.raises(InputError, match="was started with"):
        train(config, "run", True, agent(pass_bias=1.0), PPO(games=2), data)
    assert len(train(config, "run", True, agent(), PPO(games=2), data).history) == 2


def test_an_unfinished_sweep_trains_its_other_runs_alike(cli, monkeypatch):
    def interrupted(_, jobs):
        started.extend(jobs)
        raise KeyboardInterrupt

    started = []
    shutil.copytree(STORED / "linked", "out/seed=0")
    shutil.copy(STORED / "linked.yaml", ".")
    Path("s.yaml").write_text("base: linked.yaml\ngrid: {seed: [0, 1]}")
    assert [run.state for run in sweep("s.yaml", "out", dry_run=True).runs] == ["done", "to do"]
    monkeypatch.setattr("clustercoref.experiments.sweeps.local.Local.start", interrupted)
    cli("sweep", "s.yaml", "--out", "out", code=130)
    assert [(job.name, job.config.best_among) for job in started] == [("seed=1", "learner")]


def test_the_defaults_of_format_1_hold_for_own_files_and_a_warm_start(cli):
    files = "data: {train: a.conll, dev: b.conll}"
    Path("s.yaml").write_text(f"start_from: general\n{files}\ngrid: {{seed: [0]}}")
    then, now = (plan(Path("s.yaml"), format_1=old).runs[0].config for old in (True, False))
    assert (then.data.singletons, then.learning_rate, then.schedule) == ("keep", 0.001, None)
    assert (now.data.singletons, now.learning_rate, now.schedule) == ("drop", 0.0001, "LinearLR")


@pytest.mark.parametrize(
    ("preset", "epochs", "threshold"),
    [("litbank-gold-ranker", 5, None), ("litbank-gold-rl", 14, None), ("litbank", 7, 0.5)],
)
def test_a_sweep_of_format_1_keeps_the_presets_that_it_began_with(
    tmp_path, preset, epochs, threshold
):
    (file := tmp_path / "s.yaml").write_text(f"base: {preset}\ngrid: {{seed: [0, 1]}}")
    then, now = (plan(file, format_1=old).runs[0].config for old in (True, False))
    assert then.policy["init_args"]["pairs"] != now.policy["init_args"]["pairs"]
    pairs = load_config("litbank-gold-all-pairs").policy["init_args"]["pairs"]["init_args"]
    exact = {"gradient_share": 1.0} if threshold else {}
    assert then.policy["init_args"]["pairs"]["init_args"] == pairs | exact
    assert (then.epochs, then.draws, then.policy["init_args"]["drop"]) == (epochs, 0, False)
    assert (then.detector and then.detector["init_args"]["threshold"]) == threshold


def test_a_sweep_of_format_1_keeps_the_recipe_of_literary(tmp_path):
    (file := tmp_path / "s.yaml").write_text("base: litbank-everyday\ngrid: {seed: [0, 1]}")
    config = plan(file, format_1=True).runs[0].config
    pairs = config.policy["init_args"]["pairs"]["init_args"]
    assert (pairs["heads"], pairs["attention"], pairs["dialogue"]) == (1, False, True)
    assert (config.epochs, config.data.weights) == (7, (1, 0.25))
