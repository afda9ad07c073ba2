"""`--format`, and other tools' files, through the commands."""

import json
from pathlib import Path

import networkx as nx
import pytest

from clustercoref import parse_brackets, read_documents, write_documents
from clustercoref.agents import StringMatch, record
from clustercoref.envs.trajectories.forest import write_graphml
from clustercoref.experiments.runs.folder import Run


@pytest.fixture
def key(cli, story):
    write_documents([story], "key", format="conll")


@pytest.mark.parametrize(
    "command",
    [
        "score key key",
        "convert key out.jsonl",
        "evaluate --model oracle --data key",
        "inspect --model string-match --data key",
        "predict key --model string-match --mentions gold",
    ],
)
def test_a_file_without_an_extension_needs_the_flag_that_the_message_names(
    cli, refusal, key, command
):
    assert "--format" in refusal(*command.split())
    cli(*command.split(), "--format", "conll")


@pytest.mark.parametrize(("command", "run"), [("train", "out"), ("sweep s.yaml", "out/seed=0")])
def test_training_takes_the_flag_as_the_key_of_its_config(cli, key, command, run):
    Path("s.yaml").write_text("base: sample\ngrid: {seed: [0]}")
    flags = "--out out --data.train key --data.dev key --pretrain_epochs 0 --epochs 1 --allow-seen"
    arguments = f"{command} {flags}".split()
    assert cli(*arguments, "--format", "conl", code=2).err.count("did you mean 'conll'") == 1
    cli(*arguments, "--data.format", "jsonl", "--format", "conll")
    assert Run(run).finished() and Run(run).config.data.format == "conll"


def test_train_names_the_flag_in_its_refusal_and_its_help(cli, refusal, key):
    assert "--format" in refusal("train", "--data.train", "key", "--data.dev", "key")
    assert "--format NAME" in cli("train", "--help").out


def test_the_flag_is_for_the_file_whose_extension_does_not_say(cli, key, story):
    cli("convert", "key", "a.jsonl", "--format", "conll")
    cli("convert", "a.jsonl", "response", "--format", "conllu")
    assert read_documents("response", "conllu") == [story]
    assert (
        json.loads(cli("score", "a.jsonl", "key", "--format", "conll", "--json").out)["conll"] == 1
    )


def test_the_flag_overrules_extensions_that_all_mislead(cli, story):
    for name in ("a.key", "a.response"):
        write_documents([story], name, format="conllu")
    assert cli("score", "a.key", "a.response", "--format", "conllu").out.split()[-1] == "100.00"


def test_a_run_remembers_the_format_of_its_own_files(cli, key, sample_dev):
    write_documents(sample_dev[:2], "more", format="conll")
    data = "--data.train [key,more] --data.dev key --data.format conll --allow-seen"
    cli("train", "--out", "run", "--epochs", "1", "--pretrain_epochs", "0", *data.split())
    assert "key: 1 document" in cli("evaluate", "--model", "run", "--allow-seen").out
    assert "3 document(s)" in cli("evaluate", "--model", "run", "--split", "train").out
    write_documents(sample_dev[2:], "other.jsonl")
    assert "4 document(s)" in cli("evaluate", "--model", "run", "--data", "other.jsonl").out


def test_score_takes_the_predictions_of_a_response_that_repeats_the_gold(cli):
    write_documents([parse_brackets("#document d\n[a]1 [b]1 [c]1")], "key.conll")
    line = {"doc_key": "d_0", "sentences": [list("abc")], "clusters": [[[0, 0], [1, 1], [2, 2]]]}
    Path("out.jsonl").write_text(json.dumps(line | {"predicted_clusters": [[[0, 0], [1, 1]]]}))
    for key in ("key.conll", "out.jsonl"):
        assert json.loads(cli("score", key, "out.jsonl", "--json").out)["muc"]["recall"] == 0.5


def test_score_refuses_another_text_unless_told_to_ignore_the_words(cli, refusal):
    Path("a.brackets").write_text("#document d\n[Ann]1 saw [herself]1")
    Path("b.brackets").write_text("#document d\n[Rain]1 hit [roofs]1")
    assert "'Ann' in the key, and 'Rain'" in refusal("score", "a.brackets", "b.brackets")
    assert cli("score", "a.brackets", "b.brackets", "--ignore-words").out.split()[-1] == "100.00"


def test_an_output_cannot_replace_gold_in_a_linked_folder(cli, refusal, story):
    write_documents([story], "far/a.conll")
    Path("corpus").mkdir()
    Path("corpus/linked").symlink_to("../far")
    assert "would replace the input" in refusal("convert", "corpus", "far/a.conll")


def test_characters_that_xml_forbids_are_spelled_out_in_graphml(tmp_path):
    played = record(StringMatch(), parse_brackets("[a\uffff]1 [\ufffe\x01]1"))
    write_graphml(played, tmp_path / "a.graphml")
    texts = nx.get_node_attributes(nx.read_graphml(tmp_path / "a.graphml"), "text")
    assert list(texts.values()) == [r"a\uffff", r"\ufffe\x01"]
