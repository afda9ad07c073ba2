from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from clustercoref import load_corpus, write_documents
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.experiments import load_config
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.provenance import checksum
from clustercoref.experiments.runs.sampling import draw_epoch

DOCUMENTS = load_corpus("sample", "train")[:6]


@pytest.fixture
def mixed(cli, quick):
    write_documents(DOCUMENTS[:2], "a.jsonl")
    write_documents(DOCUMENTS[2:], "folder/b.jsonl")
    return ["train", *quick, "--data.train", "[a.jsonl, folder]", "--data.weights", "[2, 0.5]"]


@pytest.mark.parametrize(
    ("weight", "times"), [(1, [1] * 4), (2.5, [2, 2, 3, 3]), (0.5, [1, 1]), (0.01, [1])]
)
def test_a_weight_is_how_often_a_document_is_drawn(weight, times):
    drawn = draw_epoch([DOCUMENTS[:2], DOCUMENTS[2:]], [1, weight], np.random.default_rng(0))
    counts = Counter(document.id for document in drawn)
    assert [counts.pop(document.id) for document in DOCUMENTS[:2]] == [1, 1]
    assert sorted(counts.values()) == times


def test_one_corpus_is_only_shuffled():
    order = np.random.default_rng(3).permutation(6)
    assert draw_epoch([DOCUMENTS], None, np.random.default_rng(3)) == [DOCUMENTS[i] for i in order]


def test_a_run_draws_by_weight_and_resumes_exactly(cli, mixed, monkeypatch):
    drawn, learn = [], Trainer.learn

    def watched(trainer, learner, lessons, rate):
        drawn.extend(DOCUMENTS.index(lesson.document) for lesson in lessons)
        return learn(trainer, learner, lessons, rate)

    monkeypatch.setattr(Trainer, "learn", watched)
    cli(*mixed, "--out", "whole")
    seen = [sorted(drawn[start : start + 6]) for start in range(0, len(drawn), 6)]
    assert [(epoch[:4], len(epoch)) for epoch in seen] == [([0, 0, 1, 1], 6)] * 3
    assert len({tuple(epoch) for epoch in seen}) > 1
    cli(*mixed, "--out", "parts", "--epochs", 1)
    cli("train", "--out", "parts", "--resume", "--epochs", 2)
    assert Run("parts").checkpoint.read_bytes() == Run("whole").checkpoint.read_bytes()


def test_the_record_covers_every_corpus(cli, refusal, mixed):
    flags = [*mixed, "--policy", "StringMatch", "--out", "run"]
    cli(*flags)
    record = Run("run").record
    assert record["trained_on"] == sorted(document.fingerprint for document in DOCUMENTS)
    assert [part["sha256"] for part in record["corpora"]] == [
        checksum(load_corpus(source)) for source in ("a.jsonl", "folder")
    ]
    assert load_config("run/config.yaml").data == Run("run").config.data
    assert "6 document(s)" in cli("evaluate", "--model", "run", "--split", "train").out
    assert "data.weights=(2.0, 0.5)" in refusal(*flags, "--resume", "--data.weights", "[1, 1]")
    # The same documents in the same order, but one now has another weight.
    write_documents(DOCUMENTS[:3], "a.jsonl")
    write_documents(DOCUMENTS[3:], "folder/b.jsonl")
    assert "the data has changed" in refusal(*flags, "--resume")


def test_the_first_named_corpus_gives_what_is_not_set(mixed):
    data = load_config("sample", {"data.train": [Path("a.jsonl"), "sample"]}).data
    assert list(map(len, data.load_each("train"))) == [2, 28]
    assert data.load("dev") == load_corpus("sample", "dev")
    assert data.paths() == [str(Path("a.jsonl").resolve())]
    data = load_config("sample", {"data.train": ["ontogum", "litbank"], "data.fold": 2}).data
    assert (data.sources("test"), data.singletons) == (("ontogum",), "drop")
    data = load_config("sample", {"data.train": ["sample", "litbank"], "data.fold": 2}).data
    assert data.load("dev") == load_corpus("sample", "dev")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("weights", "[1]", "which has 2, not 1"),
        ("weights", "[1, 0]", "must be from 0.001 to 1000, not 0"),
        ("weights", "[1, 1e9]", "must be from 0.001 to 1000"),
        ("train", "[]", "empty list"),
        ("train", "[a.jsonl, ./a.jsonl]", "a.jsonl twice"),
        ("train", "[a.jsonl, none]", "none: no such file"),
        ("train", "[a.jsonl, bare.brackets]", "bare.brackets has two gold mentions"),
        ("dev", "null", "there is no dev split"),
    ],
)
def test_a_mix_that_cannot_be_meant_is_refused(refusal, mixed, key, value, message):
    Path("bare.brackets").write_text("[Ann]1 left .")
    assert message in refusal(*mixed, f"--data.{key}", value)
