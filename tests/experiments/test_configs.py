"""Paths, classes and slips in a config."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

from clustercoref import InputError
from clustercoref.agents import LinearRanker
from clustercoref.errors import InputWarning, unknown
from clustercoref.experiments import load_config, load_policy
from clustercoref.experiments.runs.folder import Run

STORED = Path(__file__).parents[1] / "release" / "format1"


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return str(Path(name).resolve())


def test_paths_start_at_the_folder_of_the_file_that_gives_them(cli):
    write("study/base/data.yaml", "data: {dev: dev.conll, test: ../test.conll}")
    write("study/c.yaml", "base: base/data.yaml\ndata.train: [a.conll, litbank, 2024]\ninit: first")
    config, study = load_config("study/c.yaml"), Path("study").resolve()
    assert config.data.train == (str(study / "a.conll"), "litbank", str(study / "2024"))
    assert config.data.dev == str(study / "base" / "dev.conll")
    assert (config.data.test, config.init) == (str(study / "test.conll"), str(study / "first"))
    assert load_config("study/c.yaml", {"data.dev": "d"}).data.dev == str(Path("d").resolve())


def test_a_base_can_be_in_the_home_folder(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("shared.yaml").write_text("seed: 7")
    Path("mine.yaml").write_text("base: ~/shared.yaml")
    assert load_config("mine.yaml").seed == 7


def test_a_path_from_the_current_folder_works_unless_it_is_ambiguous(cli):
    write("study/c.yaml", "data.train: a.conll")
    here = write("a.conll")
    with pytest.warns(InputWarning, match="from the current folder"):
        assert load_config("study/c.yaml").data.train == here
    beside = write("study/a.conll")
    with pytest.raises(InputError, match=r"c\.yaml:1: data\.train could be") as refused:
        load_config("study/c.yaml")
    assert here in str(refused.value) and beside in str(refused.value)
    assert load_config("study/c.yaml", {"data.train": "a.conll"}).data.train == here


@pytest.mark.parametrize("text", ["no", "1.10", "010", "2024_01", "2024-01-02"])
def test_a_label_or_a_path_stays_as_it_was_typed(cli, text):
    config = load_config(write("c.yaml", f"label: {text}\ndata.train: [{text}]\ninit: {text}"))
    assert [config.label, Path(config.data.train[0]).name, Path(config.init).name] == [text] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 010", "YAML reads 010 as 8"),
        ("epochs: 1:30", "YAML reads 1:30 as 90"),
        ("data:\n\tfold: 1", "line 2 has a tab"),
        ("seed:\xa01\nepochs: 2", "line 1 has the special space U+00A0"),
        ("data.dev: [a, b]", "take one path"),
        ("data.train: {a: 2}", "a list of paths"),
        ("data.train: [{path: a, weight: 2}]", "a list of paths"),
        ("data.train: [a, null]", "a list of paths"),
    ],
)
def test_a_value_that_would_be_misread_is_refused(refusal, text, message):
    assert message in refusal("train", "--config", write("c.yaml", text))


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("train --config", "data.fold: 1\ndata: {fold: 2}"),
        ("train --config", "schedule_arguments.parts: [{fold: 1, fold: 2}]"),
        ("sweep", "data.fold: 1\ndata: {fold: 2}\ngrid: {seed: [0, 1]}"),
        ("sweep", "variants: {a: {data.fold: 1, data: {fold: 2}}}"),
        ("sweep", "grid: {data.fold: [1], data: {fold: [2]}}"),
        ("sweep", "search: {policy.pairs.size: [4, 8], policy: {pairs.size: [2, 3]}}"),
    ],
)
def test_a_key_in_two_spellings_is_refused(refusal, command, text):
    message = refusal(*command.split(), write("c.yaml", text))
    assert "c.yaml:" in message and "is given twice" in message


def test_an_override_in_two_spellings_is_refused():
    with pytest.raises(InputError, match=r"'data\.fold' is given twice"):
        load_config("sample", {"data.fold": 1, "data": {"fold": 2}})


def test_norwegian_is_a_language(cli, quick):
    flags = ["train", *quick, "--policy", "StringMatch"]
    cli(*flags, "--config", write("c.yaml", "data:\n  language: no"), "--out", "file")
    cli(*flags, "--data.language", "no", "--out", "flag")
    assert Run("file").config.data.language == Run("flag").config.data.language == "no"
    assert load_config("file/config.yaml").data.language == "no"


def test_any_split_can_be_a_named_corpus(cli, quick, sample_dev):
    cli("train", *quick, "--policy", "StringMatch", "--data.dev", "sample", "--out", "run")
    assert Run("run").config.data.load("dev") == sample_dev
    assert "6 document(s)" in cli("evaluate", "--model", "run").out
    data = load_config(write("c.yaml", "data: {train: a.conll, dev: ontogum, test: sample}")).data
    assert (data.dev, data.test, data.singletons) == ("ontogum", "sample", "drop")
    folder = Path(write("ontogum/dev.conll")).parent
    assert load_config("c.yaml").data.dev == str(folder)


def test_a_format_for_files_without_an_extension(cli, refusal, quick):
    shutil.copy("few.brackets", "train")
    shutil.copy("dev.brackets", "dev")
    flags = ["train", *quick, "--policy", "StringMatch"]
    cli(*flags, "--out", "named")
    flags += ["--data.train", "train", "--data.dev", "dev"]
    assert "did you mean 'brackets'" in refusal(*flags, "--data.format", "bracket")
    cli(*flags, "--data.format", "brackets", "--out", "bare")
    assert Run("bare").record["data"] == Run("named").record["data"]
    assert "no use with a named corpus" in refusal("train", "--data.format", "conll")


@pytest.mark.usefixtures("own_files")
def test_someone_elses_run_as_a_config_needs_allow(cli, refusal, quick):
    write(
        "own.yaml", "base: sample\npolicy: trainable_policy.Pooled\npretrain_epochs: 0\nepochs: 1"
    )
    cli("train", *quick[:4], "--config", "own.yaml", "--out", "mine")
    cli("train", "--config", "mine/config.yaml", "--out", "again")
    shutil.copytree("mine", "theirs")
    write("on_top.yaml", "base: theirs/config.yaml\npolicy: StringMatch")
    del sys.modules["trainable_policy"]
    for config in ("theirs/config.yaml", "on_top.yaml"):
        assert "--allow trainable_policy.Pooled" in refusal("train", "--config", config)
        with pytest.raises(InputError, match=r"--allow trainable_policy\.Pooled"):
            load_config(config)
    assert "--allow trainable_policy.Pooled" in refusal("train", "--start-from", "theirs")
    assert "trainable_policy" not in sys.modules
    assert load_config("on_top.yaml", allow=["trainable_policy.Pooled"]).epochs == 1
    cli("train", "--config", "theirs/config.yaml", "--allow", "trainable_policy.Pooled")
    assert Run("runs/config").config == Run("mine").config


@pytest.mark.usefixtures("own_files")
@pytest.mark.parametrize(
    "pooling",
    ["faulty.NoPool", "'faulty.NoPool'", "{class_path: faulty.NoPool}", ["faulty.NoPool"]],
)
def test_no_other_spelling_of_a_class_needs_less(refusal, pooling):
    shutil.copytree(STORED / "agent", "theirs")
    config = yaml.safe_load(Path("theirs/config.yaml").read_text())
    config["policy"]["init_args"]["pooling"] = pooling
    write("theirs/config.yaml", yaml.safe_dump(config))
    assert "--allow" in refusal("train", "--config", "theirs/config.yaml")
    write("theirs/config.yaml", "base: other.yaml")
    write("theirs/other.yaml", "policy.pooling: faulty.NoPool")
    assert "is damaged" in refusal("train", "--config", "theirs/config.yaml")
    assert "faulty" not in sys.modules


def test_a_built_in_class_opens_by_the_module_that_it_once_had(cli):
    old = {
        "policy": "clustercoref.agents.clark_manning.ClarkManning",
        "policy.pooling": {"class_path": "clustercoref.agents.pooling.MaxPooling"},
    }
    assert load_config("sample", old) == load_config("sample", {"policy.pooling": "MaxPooling"})
    with pytest.raises(InputError, match="cannot import"):
        load_config("sample", {"policy": "clustercoref.agents.clark_manning.Missing"})

    shutil.copytree(STORED / "linear", "run")
    stored = Path("run/config.yaml").read_text()
    assert "agents.LinearRanker" in stored
    write("run/config.yaml", stored.replace("agents.Linear", "agents.classic.linear.Linear"))
    assert isinstance(load_policy("run"), LinearRanker)
    assert Run("run").config == Run(STORED / "linear").config == load_config("run/config.yaml")


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("dropout", "did you mean 'policy.pairs.dropout'?"),
        ("learner.learning_rate", "did you mean 'learning_rate'?"),
        ("policy.pairs.hidden", "did you mean 'policy.pairs.hidden_size'?"),
        ("data.weight", "did you mean 'data.weights'?"),
        ("colour", "choose from policy, learner, detector, reward, "),
        ("pretrain_speed", "choose from policy, "),
        ("policy.pairs.banana", "choose from policy.pairs.encoder, policy.pairs."),
        ("data.encoding", "choose from data.name, data.fold, "),
    ],
)
def test_only_a_like_key_is_offered(refusal, key, advice):
    assert advice in refusal("train", f"--{key}", 1)


def test_a_long_list_of_choices_is_cut():
    message = str(unknown("document", "emma", (f"news_{number}" for number in range(2000))))
    assert message.endswith("news_29 and 1970 more")
