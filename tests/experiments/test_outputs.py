"""The one rule for the files that commands write."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from clustercoref import read_documents, write_documents

RULES = "--model string-match --detector rules"
WRITERS = [
    f"predict a.txt {RULES} --output out.jsonl",
    "evaluate --model string-match --data gold --output out.jsonl",
    "convert gold out.jsonl",
    "inspect --model string-match --data gold --save out.json",
]


@pytest.fixture(autouse=True)
def _files(cli, story):
    write_documents([story], "gold/story.jsonl")
    Path("a.txt").write_text("Bo left. Bo came.")
    Path("page.html").write_text("Bo left. Bo came.")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS)
def test_a_labelled_file_is_replaced_only_on_request_or_by_its_writer(cli, refusal, command):
    arguments = command.split()
    output, labels = Path(arguments[-1]), Path("gold/story.jsonl").read_text() + "\n"
    output.write_text(labels)
    assert "add --overwrite" in refusal(*arguments)
    assert output.read_text() == labels
    cli(*arguments, "--overwrite")
    assert output.read_text() != labels
    cli(*arguments)
    output.write_text(output.read_text().replace("Bo", "Al"))  # corrected by hand
    assert "add --overwrite" in refusal(*arguments)


def test_converted_gold_is_not_replaced_by_other_gold_or_by_predictions(cli, refusal, story):
    cli("convert", "gold", "out.jsonl")
    write_documents([story], "other.conll")
    for command in ["convert other.conll out.jsonl", *WRITERS[:2]]:
        assert "add --overwrite" in refusal(*command.split())


def test_an_input_is_never_replaced(cli, refusal, quick):
    cli("train", "--out", "run", *quick, "--data.test", "gold", "--epochs", "1")
    cli("inspect", "--model", "oracle", "--data", "gold", "--save", "t.json")
    os.link("gold/story.jsonl", "twin.jsonl")
    before = contents()
    for command in [
        "predict --model run a.txt --output few.brackets",
        "predict --model run a.txt --output gold/story.jsonl",
        "predict --model string-match --detector run a.txt --output dev.brackets",
        f"predict page.html {RULES} --html page.html",
        "evaluate --model run --data sample --output few.brackets",
        "convert gold twin.jsonl",
        "inspect t.json --save t.json",
        "inspect --model run --save run/run.json",
    ]:
        assert "would replace the input" in refusal(*command.split(), "--overwrite"), command
    assert contents() == before
    for _ in range(2):
        cli("evaluate", "--model", "run", "--output", "run/dev.jsonl")


@pytest.mark.skipif(not Path("/dev/stdin").exists(), reason="standard input has no path")
def test_a_redirected_input_is_not_replaced():
    command = f"-m clustercoref.experiments predict - {RULES} --html page.html".split()
    with Path("page.html").open() as page:
        done = subprocess.run([sys.executable, *command], stdin=page, capture_output=True)
    assert b"would replace the input" in done.stderr


@pytest.mark.parametrize("output", ["gold/new.jsonl", "gold/deeper/new.conll"])
def test_no_output_joins_the_gold_folder(cli, refusal, output):
    for command in WRITERS[1:3]:
        assert "would be read as gold" in refusal(*command.split()[:-1], output, "--overwrite")
    for _ in range(2):
        cli("inspect", "--model", "oracle", "--data", "gold", "--html", "gold/replay.html")
    assert len(read_documents("gold")) == 1


def test_predictions_among_gold_files_are_not_taken_for_gold(cli, refusal):
    cli("predict", "a.txt", *RULES.split(), "--output", "gold/a.jsonl")
    for command in (
        "evaluate --model oracle --data gold",
        "score gold gold/story.jsonl",
        "train --data.train gold --data.dev sample",
        "train --data.dev gold",
    ):
        assert "gold/a.jsonl holds predictions" in refusal(*command.split())
