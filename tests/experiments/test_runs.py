import json
import shutil
from pathlib import Path

import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from clustercoref.experiments import load_config, load_policy
from clustercoref.experiments.config.settings import presets
from clustercoref.experiments.runs.folder import Run


class Killed(BaseException):
    pass


def outcome(folder):
    """All that a run leaves, apart from its timings."""
    history = [{**epoch, "seconds": None} for epoch in Run(folder).history]
    return history, {path.name: path.read_bytes() for path in Path(folder).glob("*.safetensors")}


def test_a_run_folder(sample_run):
    weights = {f"{name}.safetensors" for name in ("best", "last", "pretrained", "checkpoint")}
    names = {path.name for path in sample_run.glob("[!.]*")}
    assert names == {"run.json", "config.yaml", "history.json", "logs", *weights}
    record = json.loads((sample_run / "run.json").read_text())
    assert (record["format_version"], record["seed"]) == (2, 0)
    assert {"clustercoref", "torch", "python"} <= set(record["versions"])
    assert record["data"]["train"]["sha256"] != record["data"]["dev"]["sha256"]
    assert load_config(sample_run / "config.yaml") == Run(sample_run).config == load_config()

    logs = EventAccumulator(str(sample_run / "logs")).Reload()
    wanted = {"train/loss", "train/return", "train/entropy", "dev/muc", "dev/lea", "dev/conll"}
    assert wanted <= set(logs.Tags()["scalars"])
    assert logs.Images("dev/merge_tree")[-1].step == Run(sample_run).history[-1]["updates"]
    logged = [event.value for event in logs.Scalars("dev/conll")]
    assert logged == pytest.approx([epoch["dev"]["conll"] for epoch in Run(sample_run).history])


def test_a_run_killed_at_any_write_ends_as_one_left_alone(cli, quick, monkeypatch):
    flags, replace, writes = [*quick, "--learner", "PPO", "--learner.games", 2], Path.replace, []

    def replace_until(limit):
        def counted(partial, target):
            if len(writes) == limit:
                raise Killed
            writes.append(target)
            return replace(partial, target)

        writes.clear()
        monkeypatch.setattr(Path, "replace", counted)

    replace_until(None)
    cli("train", *flags, "--out", "whole")
    assert len(writes) > 10
    for limit in range(len(writes)):
        replace_until(limit)
        with pytest.raises(Killed):
            cli("train", *flags, "--out", f"cut{limit}")
        assert not Run(f"cut{limit}").finished() or outcome(f"cut{limit}")[0] == outcome("whole")[0]
        replace_until(None)
        cli("train", *flags, "--out", f"cut{limit}", "--resume")
        assert outcome(f"cut{limit}") == outcome("whole")


def test_more_epochs_go_on_from_a_finished_run(cli, quick):
    cli("train", *quick, "--epochs", 3, "--out", "whole")
    cli("train", *quick, "--out", "parts")
    cli("train", *quick, "--epochs", 3, "--out", "parts", "--resume")
    cli("train", "--out", "parts", "--resume")
    assert outcome("parts") == outcome("whole")
    cli("train", *quick, "--epochs", 3, "--out", "other", "--seed", 1)
    assert outcome("other") != outcome("whole")


def test_nothing_is_overwritten(cli, refusal, quick):
    cli("train", *quick)
    before = outcome("runs/sample")
    assert cli("train", *quick).out.startswith(str(Path("runs/sample-2")))
    again = ["train", *quick, "--out", "runs/sample"]
    assert "add --resume" in refusal(*again)
    assert "started with seed=0, not 1" in refusal(*again, "--resume", "--seed", 1)
    assert "is not empty" in refusal("train", "--out", ".")
    with Run("runs/sample").claimed(resume=True):
        assert "another process" in refusal(*again, "--resume")
    with Path("few.brackets").open("a") as file:
        file.write("#document more\n[Ann]1 saw [herself]1 .\n")
    assert "the data has changed" in refusal(*again, "--resume")
    assert outcome("runs/sample") == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.json", '{"format_version": 3}', "has format version 3"),
        ("run.json", "{", "run.json:1: not valid JSON"),
        ("config.yaml", "seed: [", "config.yaml is damaged"),
        ("best.safetensors", "cut", "best.safetensors is damaged"),
    ],
)
def test_a_damaged_or_newer_run_is_refused_by_name(refusal, sample_run, name, content, message):
    shutil.copytree(sample_run, "run")
    Path("run", name).write_text(content)
    assert message in refusal("evaluate", "--model", "run")


@pytest.mark.parametrize("preset", presets())
def test_every_preset_resolves_to_itself(tmp_path, preset):
    config = load_config(preset)
    (tmp_path / "saved.yaml").write_text(config.as_yaml())
    assert load_config(tmp_path / "saved.yaml") == config


def test_the_ranker_has_the_agents_network_candidates_and_epochs():
    agent, ranker = load_config("litbank-gold"), load_config("litbank-gold-ranker")
    assert ranker.policy["class_path"].endswith("MentionRanker")
    assert ranker.policy["init_args"].items() <= agent.policy["init_args"].items()
    assert ranker.policy["init_args"]["pairs"]["init_args"]["encoder"]["init_args"]["name"]
    assert ranker.pretrain_epochs + ranker.epochs == agent.pretrain_epochs + agent.epochs


def test_null_resets_one_argument_and_keeps_the_others(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text("base: litbank-gold\npolicy.pairs.encoder.layers: [1]\ndata.dev: mine.conll")
    reset = load_config(path, {"policy.pairs.encoder.layers": None, "data.dev": None})
    assert reset == load_config("litbank-gold") != load_config(path)


def test_flags_win_over_the_file_wherever_they_stand(cli, quick):
    Path("mine.yaml").write_text("base: sample\nseed: 3\nlearning_rate: 1e-4\n")
    cli("train", "--seed", 5, "--config", "mine.yaml", *quick)
    saved = yaml.safe_load(Path("runs/mine/config.yaml").read_text())
    assert (saved["seed"], saved["learning_rate"]) == (5, 0.0001)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --model run --output few.brackets",
        "evaluate --model run --data sample --output dev.brackets",
        "evaluate --model oracle --data corpus --output corpus/dev.brackets",
        "evaluate --model oracle --data sample --output litbank/dev.brackets",
        "convert corpus corpus/dev.brackets",
        "inspect --model run --doc winter --save run/history.json",
    ],
)
def test_no_output_replaces_data_or_a_run(cli, refusal, quick, command, monkeypatch):
    monkeypatch.setenv("CLUSTERCOREF_DATA", ".")
    cli("train", *quick, "--policy", "StringMatch", "--out", "run")
    for folder in ("corpus", "litbank"):
        Path(folder).mkdir()
        shutil.copy("dev.brackets", folder)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert command.split()[-1] in refusal(*command.split())
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize("flag", ["--init", "--start-from"])
def test_a_run_under_way_outlives_the_one_it_started_from(cli, quick, flag):
    cli("train", *quick, "--out", "source")
    flags = ["train", *quick, flag, "source"]
    cli(*flags, "--out", "whole")
    cli(*flags, "--out", "parts", "--epochs", 1)
    shutil.rmtree("source")
    cli(*flags, "--out", "parts", "--resume")
    assert outcome("parts") == outcome("whole")


def test_a_run_that_failed_at_once_can_start_again_with_other_options(cli, refusal, quick):
    flags = ["train", *quick, "--out", "run"]
    assert "not finite" in refusal(*flags, "--pretrain_learning_rate", 1e30)
    cli(*flags, "--resume")
    assert Run("run").finished()


def test_a_damaged_history_is_refused_by_name(refusal, sample_run):
    shutil.copytree(sample_run, "run")
    Path("run/history.json").write_text('{"steps": []}')
    assert "history.json is damaged" in refusal("compare", "run")


def test_more_epochs_need_none_of_the_first_commands_flags(cli, quick):
    cli("train", *quick, "--config", "linear-ranker", "--out", "run")
    cli("train", "--out", "run", "--resume", "--epochs", 3)
    assert len(Run("run").history) == 4
    assert Run("run").config.policy["class_path"].endswith("LinearRanker")


@pytest.mark.parametrize("flags", ["--out typo", "--out typo --epochs 9", "--seed 1"])
def test_with_nothing_to_resume_and_no_config_nothing_is_trained(refusal, flags):
    assert "holds no run to resume" in refusal("train", "--resume", *flags.split())
    assert not list(Path().iterdir())


def test_a_record_that_lacks_a_key_is_named(refusal, sample_run):
    shutil.copytree(sample_run, "run")
    Path("run/run.json").write_text('{"format_version": 1}')
    assert "run.json is damaged" in refusal("evaluate", "--model", "run")


def test_loading_a_model_leaves_torchs_precision_alone(sample_run):
    torch.set_float32_matmul_precision("highest")
    load_policy(sample_run)
    assert torch.get_float32_matmul_precision() == "highest"
