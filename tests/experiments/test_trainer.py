"""The trainer's settings, and training from Python."""

import json
import runpy
import warnings
from copy import deepcopy
from pathlib import Path

import minari
import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from clustercoref import InputError, InputWarning, load_corpus
from clustercoref.agents import (
    PPO,
    BatchPolicy,
    ClarkManning,
    PairNetwork,
    StringMatch,
    play,
    record,
)
from clustercoref.envs import write_minari
from clustercoref.experiments import compare, evaluate, load_config, load_policy, train
from clustercoref.experiments.runs.devices import reproducible
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.resuming import changed_settings

SHORT = {"pretrain_epochs": 0, "epochs": 2}
STORED = Path(__file__).parents[1] / "release" / "format1"


@pytest.fixture
def data(sample_dev):
    return {"train": load_corpus("sample", "train")[:4], "dev": sample_dev[:2]}


def logged(folder):
    events = EventAccumulator(f"{folder}/logs").Reload()
    return {tag: {e.step: e.value for e in events.Scalars(tag)} for tag in events.Tags()["scalars"]}


def small(size=8):
    return ClarkManning(PairNetwork(None, 8, 4, 8, size))


def test_tensorboard_has_a_point_for_each_update(cli, quick):
    cli(
        "train",
        *quick,
        "--learner",
        "PPO",
        "--learner.max_kl",
        99,
        "--pretrain_epochs",
        0,
        "--out",
        "run",
    )
    points = logged("run")
    names = """return entropy pass_share kl clip_share explained_variance gradient_norm
        learning_rate steps_per_second"""
    for name in names.split():
        assert list(points[f"train/{name}"]) == list(range(1, 17)), name
    assert list(points["dev/conll"]) == [8, 16]


def test_any_optimiser_and_schedule_resume_exactly(cli, quick):
    flags = """--optimiser torch.optim.SGD --optimiser_arguments.momentum 0.9 --schedule StepLR
        --schedule_arguments.step_size 3 --schedule_arguments.gamma 0.5 --learning_rate 0.08
        --documents_per_update 2 --score_every 1 --epochs 3 --max_gradient_norm 0"""
    flags = ["train", *quick, *flags.split()]
    cli(*flags, "--out", "whole")
    cli(*flags, "--out", "parts", "--epochs", 1)
    cli(*flags, "--out", "parts", "--resume")
    for name in ("best", "last", "pretrained"):
        assert Run("whole").weights(name).read_bytes() == Run("parts").weights(name).read_bytes()
    points = logged("parts")
    rates = [0.003] * 4 + [0.08] * 3 + [0.04] * 3
    assert list(points["train/learning_rate"].values()) == pytest.approx(rates)
    assert list(points["dev/conll"]) == list(range(1, 11))
    for weights, steps in {"best": range(1, 11), "pretrained": [4]}.items():
        found = json.loads(cli("evaluate", "--model", "parts", "--weights", weights, "--json").out)
        assert found["conll"] == pytest.approx(max(points["dev/conll"][step] for step in steps))


def test_a_part_can_have_its_own_rate_and_a_step_its_limit(tmp_path, data):
    settings = {
        "epochs": 1,
        "optimiser": "SGD",
        "learning_rate": 1,
        "weight_decay": 0,
        "average": 0,
    }
    settings |= {"documents_per_update": 4, "max_gradient_norm": 0.001}
    settings |= {"rate_factors": {"pairs": 0, "pairs.pair_score": 2}}
    policy = small()
    before = {name: weight.clone() for name, weight in policy.named_parameters()}
    train(load_config("sample", SHORT | settings), tmp_path / "run", policy=policy, data=data)
    moved = {name: (w - before[name]).norm().item() for name, w in policy.named_parameters()}
    assert moved["pairs.from_pair.weight"] == 0 < moved["pairs.pair_score.weight"]
    step = [change / 2 if "pair_score" in name else change for name, change in moved.items()]
    assert 0 < np.linalg.norm(step) <= 0.00101


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--optimiser Adamm", "cannot import"),
        ("--optimiser pathlib.Path", "not a subclass"),
        ("--optimiser LBFGS", "needs a closure"),
        ("--optimiser_arguments.momentum 1", "cannot make AdamW"),
        ("--schedule StepLR", "cannot make StepLR"),
        ("--schedule ReduceLROnPlateau", "cannot take a step"),
        ("--rate_factors.pairs.encodr 0.1", "did you mean 'pairs.encoder'"),
        ("--start-from nowhere", "not a run or a bundled model"),
        ("--start-from general-v1", "general-v1 is not bundled"),
        ("--init literary", "--start-from also takes a bundled model"),
    ],
)
def test_what_cannot_work_is_refused_before_there_is_a_folder(refusal, quick, flags, message):
    assert message in refusal("train", *quick, *flags.split(), "--out", "run")
    assert not Path("run").exists()


def test_a_last_stage_does_not_train_from_scratch(refusal):
    assert "name that with --start-from" in refusal("train", "--config", "ontogum-contrasts")


def test_a_strangers_optimiser_is_not_imported(cli, refusal, quick):
    cli("train", *quick, "--out", "run")
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("optimiser: AdamW", "optimiser: theirs.Fast"))
    assert "--allow theirs.Fast" in refusal("train", "--out", "run", "--resume")
    assert "--allow theirs.Fast" in refusal("train", "--config", config)


@pytest.mark.parametrize(("flags", "epochs"), [([], 4), (["--score_every", 1], 2)])
def test_a_run_stops_when_dev_no_longer_rises(cli, quick, flags, epochs):
    still = ["--learning_rate", 0, "--average", 0, "--patience", 2, "--epochs", 9, *flags]
    assert "stopping early" in cli("train", *quick, *still, "--out", "run").err
    cli("train", "--out", "run", "--resume")
    assert Run("run").finished() and len(Run("run").history) == epochs


@pytest.mark.parametrize("stored", [False, True])
def test_a_warm_start_continues_the_whole_model(cli, quick, detecting_run, stored):
    source = STORED / "agent" if stored else detecting_run
    dev = ["--data", "dev.brackets", "--json"]
    cli("train", *quick[:4], "--start-from", source, "--epochs", 1, "--out", "run")
    [epoch] = Run("run").history
    assert epoch["start"] == json.loads(cli("evaluate", "--model", source, *dev).out)
    last = cli("evaluate", "--model", "run", "--weights", "last", *dev)
    assert epoch["dev"] == json.loads(last.out)
    assert set(Run(source).record["trained_on"]) <= set(Run("run").record["trained_on"])


@pytest.mark.parametrize("first", ["pretraining", "the starting model"])
def test_the_best_weights_are_the_best_that_were_scored(cli, quick, sample_run, first):
    start = ["--pretrain_epochs", 4] if first == "pretraining" else ["--start-from", sample_run]
    flags = ["train", *quick[:4], *start, "--epochs", 1, "--learning_rate", 1]
    for among in ("all", "learner"):
        asked = ["--best_among", among] if among == "learner" else []
        printed, history = cli(*flags, *asked, "--out", among).out, Run(among).history
        ruined = history[-1]["dev"]["conll"]
        highest = max(epoch.get("start", epoch["dev"])["conll"] for epoch in history)
        assert ruined < highest
        saved = json.loads(cli("evaluate", "--model", among, "--json").out)["conll"]
        assert saved == (ruined if asked else highest) and f"{100 * saved:.2f}" in printed


def test_a_loaded_policy_that_training_harms_stays_the_best(tmp_path, data, sample_run):
    policy, harmful = load_policy(sample_run), SHORT | {"epochs": 1, "learning_rate": 1}
    before = evaluate(policy, data["dev"]).scores.conll
    with warnings.catch_warnings(action="ignore"):  # it may collapse
        run = train(load_config("sample", harmful), tmp_path / "run", policy=policy, data=data)
    assert evaluate(run.policy, data["dev"]).scores.conll == before > run.history[0]["dev"]["conll"]


def test_a_bundled_model_gives_a_warm_start_its_config():
    config = load_config("litbank-gold", {"policy.pass_bias": 2, "start_from": "literary"})
    assert config.detector["init_args"]["threshold"] == 0.5 and config.pretrain_epochs == 0
    assert config.policy["init_args"]["pass_bias"] == 2


def test_a_warm_start_continues_with_the_sources_settings(cli, quick):
    own = "--learner Supervised --learning_rate 0.0007 --data.language fr --data.singletons drop"
    schedule = "--schedule StepLR --schedule_arguments.step_size 3 --best_among learner"
    cli("train", *quick, *own.split(), *schedule.split(), "--epochs", 1, "--out", "source")
    cli("train", "--start-from", "source", *quick[:4], "--out", "run")
    changed = changed_settings(Run("source").config, Run("run").config)
    assert changed.keys() == {"start_from", "pretrain_epochs", "best_among"}
    assert load_config(overrides={"start_from": "source"}).data == Run("source").config.data

    other = load_config(overrides={"start_from": "source", "schedule": "LinearLR"})
    assert other.schedule_arguments is None
    files = {"data.train": "a.conll", "data.dev": "b.conll", "start_from": "source"}
    preset = load_config("litbank-gold", files)
    assert (preset.learning_rate, preset.schedule) == (0.002, None)
    assert (preset.data.language, preset.data.singletons) == ("fr", "drop")
    assert load_config("litbank-gold", files | {"data.language": None}).data.language is None


class Counting(ClarkManning):
    """With tied weights and extra state."""

    def __init__(self, stored_as=torch.tensor):
        super().__init__(PairNetwork(None, 8, 4, 8, 8))
        self.twin, self._stored_as, self._count = self.pairs.pair_score, stored_as, 0

    def encode(self, document, mentions):
        self._count += self.training
        return super().encode(document, mentions)

    def get_extra_state(self):
        return self._stored_as([self._count])

    def set_extra_state(self, state):
        self._count = int(state)


def test_tied_weights_and_extra_state_are_saved_or_refused_at_once(tmp_path, data):
    def run(name, epochs, policy):
        config = load_config("sample", SHORT | {"epochs": epochs})
        return train(config, tmp_path / name, True, policy, data=data).folder

    first = Counting()
    run("parts", 1, deepcopy(first))
    whole, parts = (
        load_policy(folder, weights="last", into=Counting())
        for folder in (run("whole", 2, first), run("parts", 2, Counting()))
    )
    assert whole._count == parts._count > 0 and whole.twin.weight.equal(parts.twin.weight)
    assert parts.twin.weight is parts.pairs.pair_score.weight
    with pytest.raises(InputError, match="_extra_state cannot be saved"):
        run("refused", 1, Counting(stored_as=list))
    assert not (tmp_path / "refused").exists()


@pytest.mark.parametrize("device", ["cpu", "cuda:1"])
def test_deterministic_algorithms_are_on_while_a_gpu_trains(device):
    with reproducible(device, None):
        assert torch.are_deterministic_algorithms_enabled() == (device != "cpu")
    assert not torch.are_deterministic_algorithms_enabled()


def test_objects_in_and_a_run_out(tmp_path, data):
    config, seen, policy = load_config("sample", SHORT | {"epochs": 5}), [], small()
    stop = [seen.append, lambda epoch: epoch["epoch"] == 2]
    run = train(
        config, tmp_path / "a", policy=policy, learner=PPO(games=2), data=data, callbacks=stop
    )
    assert run.policy is policy and len(seen) == 2 and "kl" in seen[0]["train"]
    assert run.history == json.loads((run.folder / "history.json").read_text())
    best = max(epoch["dev"]["conll"] for epoch in run.history)
    assert evaluate(run.policy, data["dev"]).scores.conll == best
    assert compare(run).rows[0]["f1"] == pytest.approx(best)

    with pytest.raises(InputError, match=r"trained from a ClarkManning object.*`into`"):
        load_policy(run.folder)
    assert load_policy(run.folder, into=small()).u.equal(policy.u)
    with pytest.raises(InputError, match="documents given in Python"):
        compare(run.folder)
    again = {"resume": True, "learner": PPO(games=2), "data": data}
    with pytest.raises(InputError, match="was started with"):
        train(config, run.folder, policy=small(size=9), **again)
    assert len(train(config, run.folder, policy=small(), **again).history) == 5


def test_a_run_on_documents_from_python_remembers_its_language(tmp_path, data):
    config = load_config("sample", {"policy": "StringMatch", "data.language": "fr"})
    run = train(config, tmp_path / "run", data=data)
    assert run.policy._language == load_policy(run.folder)._language == "fr"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policy": ClarkManning}, "expected an instance"),
        ({"data": {"train": []}}, 'both "train" and "dev"'),
        ({"data": {"train": ["text"], "dev": []}}, "list of Documents"),
    ],
)
def test_wrong_objects_are_named(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        train(load_config(), tmp_path / "run", **arguments)


class Shy(BatchPolicy, nn.Module):
    def __init__(self, leak=0.0):
        super().__init__()
        self.bias, self.leak, self.draws = nn.Parameter(torch.tensor(9.0)), leak, []

    def scores(self, encoded, offers):
        self.draws.append(np.random.random())
        passing = torch.arange(1 + offers.width) == 0
        return (self.bias * passing + self.leak * len(offers)).expand(len(offers), -1)


def test_a_collapse_is_named(tmp_path, data):
    with pytest.warns(InputWarning, match="collapsed to one action.*nearly always passes"):
        run = train(load_config("sample", SHORT), tmp_path / "run", policy=Shy(), data=data)
    assert run.history[-1]["collapsed"] == 0


def test_train_refuses_what_check_policy_refuses(tmp_path, data):
    with pytest.raises(InputError, match="many rows disagree"):
        train(load_config(), tmp_path / "run", policy=Shy(leak=1.0), data=data)
    assert not (tmp_path / "run").exists()


def test_the_seed_reaches_numpy_and_the_random_policy(tmp_path, data):
    def outcome(name, seed):
        config, random = (
            load_config("sample", SHORT | {"seed": seed} | more)
            for more in ({}, {"policy": "RandomPolicy"})
        )
        with warnings.catch_warnings(action="ignore"):
            draws = train(config, tmp_path / name, policy=Shy(), data=data).policy.draws
        run = train(random, tmp_path / f"random-{name}", data=data)
        assert evaluate(load_policy(run.folder), data["dev"]).as_dict() == run.history[0]["dev"]
        return draws, run.history[0]["dev"]["conll"]

    one, again, other = outcome("a", 1), outcome("b", 1), outcome("c", 2)
    assert one == again and one[0] != other[0] and one[1] != other[1]


@pytest.mark.usefixtures("own_files")
def test_the_recurrent_example_prints_its_comparison():
    table = runpy.run_path("recurrent_policy.py")["study"](seeds=[0, 1], epochs=1)
    assert [(row["system"], row["runs"]) for row in table.rows] == [("agent", 2), ("salience", 2)]
    assert "salience" in str(table)


def test_sampled_episodes_make_a_minari_dataset(tmp_path, monkeypatch, story):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    one, again, other = (record(StringMatch(), story, sample=seed) for seed in (0, 0, 1))
    assert one == again != other
    write_minari([one, other], "coref/strings-v0", max_candidates=32)
    stored, actions = minari.load_dataset("coref/strings-v0")[1], (s.action for s in other.steps)
    played = play(StringMatch(), story, choose=lambda *_: next(actions))
    seen = [state.observation["features"] for state in (*played.states, played.episode.state)]
    np.testing.assert_equal(stored.observations["features"], seen)
    assert stored.rewards.tolist() == pytest.approx([step.reward for step in played.steps])
    assert stored.terminations.tolist() == [False] * 8 + [True]
    with pytest.raises(InputError, match="cannot write"):
        write_minari([one], "coref/strings-v0")
