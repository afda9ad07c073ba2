"""Which dev documents choose a run's best weights, and under which singleton setting."""

from dataclasses import replace
from pathlib import Path

import pytest

from clustercoref import load_corpus, write_documents
from clustercoref.experiments import load_config, train
from clustercoref.experiments.runs.folder import Run

FILES = {"data.train": "a.conll", "data.dev": "b.conll"}
RULES = ["--policy", "StringMatch"]


def without_singletons(documents):
    return [d.with_clusters(c for c in d.clusters if len(c) > 1) for d in documents]


@pytest.mark.parametrize(
    ("preset", "more", "setting"),
    [
        ("ontogum", {}, "drop"),
        (None, {"start_from": "general"}, "drop"),
        ("litbank", {"start_from": "general"}, "drop"),
        ("ontogum", {"data.singletons": "keep"}, "keep"),
    ],
)
def test_own_files_take_the_setting_of_the_model_or_the_corpus(preset, more, setting):
    assert load_config(preset, FILES | more).data.singletons == setting


@pytest.mark.parametrize(("labels", "setting"), [(list, "keep"), (without_singletons, "drop")])
def test_otherwise_the_gold_decides_for_files_and_in_python(cli, labels, setting):
    data = {split: labels(load_corpus("sample", split)) for split in ("train", "dev")}
    write_documents(data["train"], "a.conll")
    write_documents(data["dev"], "b.conll")
    flags = [f"--{key}={value}" for key, value in FILES.items()]
    for resume in ([], ["--resume"]):
        assert f"singletons: {setting}" in cli("train", *RULES, *flags, "--out", "run", *resume).out
    for given in (None, "keep", "drop"):
        config = load_config("sample", {"policy": "StringMatch", "data.singletons": given})
        [epoch] = train(config, f"python-{given}", data=data).history
        assert epoch["dev"]["singletons"] == (given or setting)


def test_training_documents_choose_no_weights_unless_that_is_asked_for(cli, refusal, sample_run):
    documents = load_corpus("sample", "train")
    write_documents(documents[:2], "train.jsonl")
    write_documents([replace(documents[1], id="renamed"), *documents[2:4]], "dev.jsonl")
    flags = ["train", "--data.train", "train.jsonl", "--data.dev", "dev.jsonl", "--out", "run"]
    assert "on 1 of the 3 documents, such as 'renamed'" in refusal(*flags)
    for start in ("--start-from", "--init"):
        assert "dev split: the model is trained on 3 of the 3" in refusal(*flags, start, sample_run)
    assert not Path("run").exists()
    printed = cli(*flags, "--allow-seen", "--pretrain_epochs", 0, "--epochs", 1).out
    assert "trained on 1 of the dev documents" in printed and Run("run").best()["dev"]["seen"] == 1


def test_unlabelled_dev_documents_are_left_out(cli, quick, sample_dev):
    write_documents([*sample_dev[:2], sample_dev[2].without_clusters()], "partly.jsonl")
    flags = ["train", *quick, *RULES, "--detector", "RuleDetector"]
    cli(*flags, "--out", "labelled")
    said = cli(*flags, "--data.dev", "partly.jsonl", "--out", "partly").err
    assert "1 document(s) of the dev split have no gold clusters, and are left out" in said
    assert Run("partly").history == Run("labelled").history
    assert "2 document(s)" in cli("evaluate", "--model", "partly").out
    assert "(2 documents)" in cli("compare", "partly").out


def test_the_fold_is_not_asked_of_a_dev_corpus_without_folds(cli, corpora, sample_dev):
    cli("train", *RULES, "--data.name=litbank", "--data.fold=3", "--data.dev=sample", "--out=run")
    assert f"on sample dev: {len(sample_dev)} document(s)" in cli("evaluate", "--model=run").out
    assert "on sample dev, fold 0 (" in cli("compare", "run").out


def test_a_fold_is_not_ignored_for_several_training_corpora(cli, refusal, story):
    write_documents([story], "mine.conll")
    cli("train", *RULES, "--data.train", "[sample, mine.conll]", "--out", "run")
    command = ["evaluate", "--model", "run", "--split", "train"]
    assert f"{len(load_corpus('sample', 'train')) + 1} document(s)" in cli(*command).out
    assert "sample has no fold 3" in refusal(*command, "--fold", 3)


def test_a_split_that_was_given_in_python_is_named_as_not_stored(cli, sample_dev):
    data = {"train": load_corpus("sample", "train"), "dev": sample_dev}
    train(load_config("sample", {"policy": "StringMatch"}), "run", data=data)
    assert "which it does not store" in cli("evaluate", "--model", "run", code=2).err


def test_own_files_take_the_language_of_the_presets_corpus(tmp_path, story):
    write_documents([story], path := tmp_path / "mine.jsonl")
    own = {"data.train": str(path), "data.dev": str(path)}
    given = [{}, {"data.language": "de"}, {"data.language": None}]
    assert [load_config("fr-litbank", own | g).data.language for g in given] == ["fr", "de", None]
