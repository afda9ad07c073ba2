import json
from pathlib import Path

import pytest

from clustercoref import read_documents, write_documents
from clustercoref.experiments.cli.dispatch import COMMANDS

METRICS = ["muc", "b3", "ceafm", "ceafe", "lea", "blanc", "mentions"]


def scores(cli, *arguments):
    return json.loads(cli(*arguments, "--json").out)


def test_the_sample_model_beats_string_match_on_test(cli, sample_run):
    model, baseline = (
        scores(cli, "evaluate", "--model", model, "--data", "sample", "--split", "test")["conll"]
        for model in (sample_run, "string-match")
    )
    assert model > baseline + 0.05


def test_evaluate_repeats_the_best_dev_score_of_training(cli, sample_run):
    history = json.loads((sample_run / "history.json").read_text())
    best = max(epoch["dev"]["conll"] for epoch in history)
    assert scores(cli, "evaluate", "--model", sample_run)["conll"] == best
    last = scores(cli, "evaluate", "--model", sample_run, "--weights", "last")
    assert last == history[-1]["dev"]


@pytest.mark.parametrize("singletons", ["keep", "drop"])
@pytest.mark.parametrize("output", ["out.conll", "out.jsonl", "out.brackets"])
def test_saved_clusters_score_the_same(cli, sample_dev, output, singletons):
    write_documents(sample_dev, "key.jsonl")
    setting = ["--singletons", singletons]
    flags = ["--model", "string-match", "--data", "key.jsonl", "--output", output, *setting]
    evaluated = scores(cli, "evaluate", *flags)
    assert scores(cli, "score", "key.jsonl", output, *setting) | {"seen": 0} == evaluated
    assert list(evaluated) == [*METRICS, "conll", "singletons", "seen"]
    assert list(evaluated["b3"]) == ["recall", "precision", "f1"]


def test_a_table_names_its_setting(cli):
    out = cli("evaluate", "--model", "oracle", "--data", "sample", "--singletons", "drop").out
    assert "sample dev" in out and "gold mentions, singletons dropped" in out
    assert out.split()[-2:] == ["CoNLL", "100.00"]


def test_convert_loses_no_cluster(cli, sample_dev):
    write_documents(sample_dev, "a.brackets")
    cli("convert", "a.brackets", "b.conll")
    cli("convert", "b.conll", "c.jsonl")
    assert read_documents("c.jsonl") == sample_dev


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, capsys, command):
    assert command in cli("--help").out
    try:
        out = cli(command, "--help").out
    except SystemExit as stop:
        assert stop.code == 0
        out = capsys.readouterr().out
    assert f"usage: clustercoref {command}" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian", "did you mean 'train'?"),
        ("score missing.conll good.brackets", "missing.conll: No such file"),
        ("score open.brackets good.brackets", "open.brackets:2: "),
        ("score good.brackets far.jsonl", "far.jsonl:1: "),
        ("score good.brackets", "required: response"),
        ("convert good.brackets out.txt", "unknown format"),
        ("convert good.brackets good.brackets", "would replace the input"),
        ("evaluate --model oracle --data good.brackets --output good.brackets", "gold data"),
        ("evaluate --model oracle", "--data is needed"),
        ("evaluate --model nothing --data sample", "no such run folder"),
        ("evaluate --model no.Such --data sample", "cannot import no.Such"),
        ("evaluate --model . --data sample", "is not a run folder"),
        ("evaluate --model oracle --data plain.brackets", "no gold clusters"),
        ("evaluate --model oracle --data sample --fold 1", "has no fold 1"),
        ("evaluate --model oracle --data sample --detector random", "no such run folder"),
        ("evaluate --model random --data sample --policy.sed 1", "did you mean 'policy.seed'?"),
        ("train --epoch 3", "unknown key 'epoch'; did you mean 'epochs'?"),
        ("train --policy.pairs.dropuot 0", "did you mean 'policy.pairs.dropout'?"),
        ("train --config typo.yaml", "typo.yaml:3: unknown key 'data.fodl'; did you mean 'data.f"),
        ("train --config litbank-glod", "did you mean 'litbank-gold'?"),
        ("train --epochs many", "epochs cannot be 'many'"),
        ("train --epochs 0", "epochs must be at least 1"),
        ("train --epochs", "--epochs needs a value"),
        ("train --reward b4", "did you mean 'b3'?"),
        ("train --policy.agenda easyfirst", "did you mean 'easy-first'?"),
        ("train --policy.max_candidates 0", "must be at least 1"),
        ("train --policy.pairs.size 0", "size must be at least 2"),
        ("train --policy.pairs.dropout 2", "dropout must be"),
        ("train --learner.state_share 0", "state_share must be"),
        ("train --device tpu9", "cannot be used here"),
        ("train --data.train good.brackets", "no dev split"),
        ("train --data.train plain.brackets --data.dev good.brackets", "two gold mentions"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_run(refusal, arguments, message):
    Path("good.brackets").write_text("[Ann]1 saw [herself]1 .")
    Path("plain.brackets").write_text("Ann saw herself .")
    Path("open.brackets").write_text("Fine .\n[Ann saw [herself]1 .")
    Path("far.jsonl").write_text('{"doc_key": "a", "sentences": [["A"]], "clusters": [[[0, 5]]]}')
    Path("typo.yaml").write_text("base: sample\ndata:\n  fodl: 1\n")
    assert message in refusal(*arguments.split())
    assert not Path("runs").exists()
