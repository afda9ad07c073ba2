"""Singletons, seen documents and unlabelled ones, on the command line and in Python alike."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from clustercoref import InputError, load_corpus, parse_brackets, read_documents, write_documents
from clustercoref.agents import StringMatch
from clustercoref.experiments import breakdown, compare, evaluate, load_config, load_policy, train
from clustercoref.experiments.evaluation.singletons import singletons_for, singletons_in
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.training_data import TrainingData
from clustercoref.metrics import score_documents


def printed(cli, *arguments):
    return json.loads(cli(*arguments, "--json").out)


def without_singletons(documents):
    return [d.with_clusters(c for c in d.clusters if len(c) > 1) for d in documents]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It drops singletons, though its own files have them."""
    folder = tmp_path_factory.mktemp("fair")
    settings = {"pretrain_epochs": 0, "epochs": 1, "data.singletons": "drop"}
    for split in ("train", "dev", "test"):
        write_documents(load_corpus("sample", split)[:3], folder / f"{split}.jsonl")
        settings[f"data.{split}"] = str(folder / f"{split}.jsonl")
    return train(load_config("sample", settings), folder / "run")


@pytest.mark.parametrize(
    ("data", "setting"),
    [
        ("own test", "drop"),
        ("sample", "keep"),
        ("with.jsonl", "keep"),
        ("without.jsonl", "drop"),
        ("tiny.jsonl", "drop"),
    ],
)
def test_all_ways_to_score_a_run_take_the_same_singletons(cli, run, sample_dev, data, setting):
    write_documents(sample_dev[3:], "with.jsonl")
    write_documents(without_singletons(sample_dev[2:]), "without.jsonl")
    write_documents([parse_brackets("[Ann]1 saw [herself]1 .")], "tiny.jsonl")
    data = str(run.folder.parent / "test.jsonl") if data == "own test" else data
    gold, flags = load_corpus(data), ["--model", run.folder, "--data", data]
    figures = printed(cli, "evaluate", *flags)
    assert figures["singletons"] == setting
    for policy in (run.policy, load_policy(run.folder)):
        assert evaluate(policy, gold).as_dict() == figures
    assert breakdown(run.policy, gold)["oracle"]["singletons"] == setting
    [row] = compare(run, data=data).rows
    assert (row["singletons"], row["f1"]) == (setting, pytest.approx(figures["conll"]))
    assert f"singletons {'kept' if setting == 'keep' else 'dropped'}" in cli("inspect", *flags).out


def test_the_scorer_keeps_singletons_where_evaluation_follows_the_key(cli, sample_dev):
    write_documents(without_singletons(sample_dev), "key.jsonl")
    write_documents(sample_dev, "response.jsonl")
    figures = printed(cli, "score", "key.jsonl", "response.jsonl")
    assert figures["singletons"] == "keep" and figures["conll"] < 1  # as in the official scorer
    assert score_documents(read_documents("key.jsonl"), sample_dev).as_dict() == figures
    assert evaluate(StringMatch(), read_documents("key.jsonl")).scores.singletons == "drop"


@pytest.mark.parametrize(("model", "setting"), [("general", "drop"), ("literary", "keep")])
def test_a_file_too_small_to_show_its_scheme_takes_the_models(model, setting):
    tiny = [parse_brackets("[Ann]1 saw [herself]1 .")]
    assert singletons_for(tiny, TrainingData.of(run_of(model))) == setting
    assert singletons_for(tiny, None) == "keep"


def test_real_corpora_keep_their_setting(corpora):
    assert singletons_in(load_corpus("ontogum")) == "drop"  # despite its stray singletons
    assert singletons_for(load_corpus("winobias")[:5], None) == "drop"  # and its added ones


def test_seen_documents_are_refused_under_any_name_or_else_counted(cli, refusal, run, sample_dev):
    seen = [replace(d, id=f"x{d.id}") for d in load_corpus("sample", "train")[:2]]
    write_documents(documents := [*seen, sample_dev[5]], "mixed.jsonl")
    for command in ("evaluate --model", "inspect --model", "compare"):
        arguments = [*command.split(), run.folder, "--data", "mixed.jsonl"]
        assert "trained on 2 of the 3 documents" in refusal(*arguments)
        out = cli(*arguments, "--allow-seen").out
        assert "2 of them seen in training" in out or "was trained on 2 of the documents" in out
    assert printed(cli, "evaluate", "--model", run.folder, "--split", "train")["seen"] == 3
    for policy in (run.policy, load_policy(run.folder)):
        for call in (evaluate, breakdown):
            with pytest.raises(InputError, match="trained on 2 of the 3 documents"):
                call(policy, documents)
        assert evaluate(policy, documents, allow_seen=True).seen == 2
    assert compare(run, data="mixed.jsonl", allow_seen=True).rows[0]["seen"] == 2


def test_a_policy_that_is_trained_again_remembers_its_first_documents(run, sample_dev, tmp_path):
    config = load_config("sample", {"pretrain_epochs": 0, "epochs": 1})
    data = {"train": sample_dev[:1], "dev": sample_dev[1:2]}
    again = train(config, tmp_path, policy=load_policy(run.folder), data=data)
    assert evaluate(again.policy, load_corpus("sample", "train")[:5], allow_seen=True).seen == 3


def test_a_borrowed_detector_counts_its_own_documents(refusal, detecting_run):
    write_documents(load_corpus("sample", "train")[:1], "seen.jsonl")
    flags = ["--model", "string-match", "--detector", detecting_run, "--data", "seen.jsonl"]
    assert "trained on 1 of the 1 documents" in refusal("evaluate", *flags)


def test_an_unlabelled_document_is_scored_only_on_request(cli, refusal, run, sample_dev):
    write_documents(documents := [sample_dev[4], sample_dev[5].without_clusters()], "half.jsonl")
    flags = ["--model", "string-match", "--detector", "rules", "--data", "half.jsonl"]
    for command in (["evaluate", *flags], ["compare", run.folder, *flags[-2:]]):
        assert "1 of the 2 documents have no gold clusters" in refusal(*command)
    with pytest.raises(InputError, match="1 of the 2 documents have no gold clusters"):
        evaluate(StringMatch(), documents)
    skipped, scored = (
        printed(cli, "evaluate", *flags, "--unlabelled", way) for way in ("skip", "score")
    )
    assert scored["mentions"]["precision"] < skipped["mentions"]["precision"]
    assert compare(run, data="half.jsonl", unlabelled="skip").rows[0]["documents"] == 1
    write_documents(documents[:1], "half.jsonl")
    assert printed(cli, "evaluate", *flags) == skipped


def test_a_split_of_a_file_is_refused(refusal):
    Path("a.brackets").write_text("[Ann]1 saw [herself]1 .")
    flags = ["--model", "oracle", "--data", "a.brackets", "--split", "test"]
    assert "a.brackets is read whole" in refusal("evaluate", *flags)
