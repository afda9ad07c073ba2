import io
import json
import re
import sys
from pathlib import Path

import pytest
import spacy

import clustercoref
from clustercoref import read_documents, write_documents
from clustercoref.experiments.cli.disguised_corpora import format_in
from clustercoref.experiments.runs.names import BUNDLED, run_of

RULES = ["--model", "string-match", "--detector", "rules"]
TEXT = "So Bo  left.\r\nThen \x1b[2j Bo came, [b] said Al."


@pytest.fixture
def text_file(cli):
    Path("a.txt").write_bytes(TEXT.encode())
    return "a.txt"


def test_json_has_a_line_per_text_and_offsets_into_it(cli, text_file, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    first, second = map(
        json.loads, cli("predict", text_file, "-", *RULES, "--json").out.splitlines()
    )
    assert (first["text"], first["clusters"]) == (TEXT, [[[3, 5], [24, 26]]])
    assert first["probabilities"][0][0] is None
    assert (second["text"], second["clusters"]) == ("", [])


def test_the_terminal_shows_brackets_and_obeys_no_escape(cli, text_file):
    shown = cli("predict", text_file, *RULES).out
    assert shown == "So [Bo]1  left.\nThen \\x1b[2j [Bo]1 came, [b] said Al.\n"


def test_without_a_pronoun_the_rewritten_text_is_the_input(cli, text_file):
    assert cli("predict", text_file, *RULES, "--rewrite").out == TEXT


def test_corpus_files_and_the_page_are_written(cli, text_file):
    cli("predict", text_file, *RULES, "--output", "a.conllu", "--html", "a.html")
    [document] = read_documents("a.conllu")
    assert [list(map(document.text, spans)) for spans in document.clusters] == [["Bo", "Bo"]]
    assert '"links":' in Path("a.html").read_text(encoding="utf-8")


def test_a_corpus_file_brings_its_tokens_and_on_request_its_mentions(cli, story):
    write_documents([story], "story.jsonl")
    flags = ["--model", "string-match", "--mentions", "gold", "--singletons"]
    cli("predict", "story.jsonl", *flags, "--output", "found.jsonl")
    [found] = read_documents("found.jsonl")
    assert (found.tokens, found.mentions) == (story.tokens, story.mentions)
    assert len(found.clusters) == len(story.mentions) - 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("absent.txt", "absent.txt: no such file"),
        (".", "a folder, not a text"),
        ("latin.txt", "latin.txt:2: not UTF-8"),
        ("a.txt --max-tokens 5", "a.txt: the text is longer than the limit of 5 tokens"),
        ("a.txt latin.txt --html a.txt", "must end in .html"),
        ("a.txt a.txt --html a.html", "takes one text"),
        ("a.txt --mentions gold", "needs a corpus file"),
        ("a.txt --model string-match --detector oracle.x", "cannot import"),
    ],
)
def test_a_mistake_gets_one_message(refusal, text_file, flags, message):
    Path("latin.txt").write_bytes("a\ncafé".encode("latin-1"))
    assert message in refusal("predict", *flags.split())


@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl", "brackets"])
def test_a_corpus_under_a_misleading_name_is_not_read_as_prose(cli, refusal, story, format):
    write_documents([story], "a.txt", format)
    Path("a.txt").write_text(Path("a.txt").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert f"add --format {format}," in refusal("predict", "a.txt", *RULES)
    texts = [
        json.loads(cli("predict", "a.txt", *RULES, "--json", "--format", name).out)["text"]
        for name in (format, "text")
    ]
    assert texts == [" ".join(story.tokens), Path("a.txt").read_bytes().decode()]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("Ann\t(1)\nsaw\t-\nherself\t(1)\n", "conll"),
        ("Ann\t(1)\nleft\t-\n\nShe\t(1)\nran\t-", "conll"),
        ("as was argued -\nby Smith (2019)\nin his book", None),
        ("[10:01:22]Ann: hi\n[10:01:40]Ann: bye", None),
        ("[Laughter]So he left. [Laughter]So did she.", None),
        ("[Ann]1 met [Bob]2 .", "brackets"),
        ("[Ann]ann saw [herself]ann .", "brackets"),
        ('{A:kind="name" Anne} se lave {A les mains}.', "sacr"),
        ("[T]he court [walk]ed out [1], as [t]he rest [sic] did [2][3].", None),
        ("Thanks. (Applause)\nSee Lee (2017)\nand Clark (2017)\nBye - \n(Applause)", None),
        (r"Take {a, b} and {a, c}, or \emph{the one} and \emph{the other}.", None),
    ],
)
def test_markup_without_a_heading_is_told_from_prose(text, format):
    assert format_in(text) == format


@pytest.mark.parametrize(
    ("data", "message"),
    [("Bo left.".encode("utf-16-le"), "UTF-16"), (b"[Bo]1 saw [Al]2 .", "--format brackets")],
)
def test_standard_input_is_checked_as_a_file_is(refusal, monkeypatch, data, message):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    Path("a.txt").write_bytes(data)
    for name in ("-", "a.txt"):
        assert message in refusal("predict", name, *RULES)


@pytest.fixture
def gold_run(cli):
    """A run on gold mentions."""
    cli("train", "--policy", "StringMatch", "--out", "run")
    Path("a.brackets").write_text("Ann lost her keys .\nAnn found her keys .")
    Path("a.txt").write_text("Ann lost her keys. She found them.")


def test_a_run_that_no_detector_fits_asks_for_one(refusal, gold_run):
    for command in ("predict a.txt", "inspect --data a.brackets", "evaluate --mentions predicted"):
        assert "has no mention detector" in refusal(*command.split(), "--model", "run")
    assert clustercoref.load("run").predict("Bo, Bo", mentions=[(0, 2), (4, 6)]).clusters
    with pytest.raises(clustercoref.InputError, match="has no mention detector"):
        spacy.blank("en").add_pipe("clustercoref", config={"model": "run"})
    nlp = spacy.blank("en")
    nlp.add_pipe("clustercoref", config={"model": "run", "detector": "rules"})
    assert nlp("So Bo saw Bo.").spans


@pytest.mark.parametrize(("corpus", "has_things"), [("litbank", False), ("ontogum", True)])
def test_a_run_on_gold_mentions_takes_the_detector_of_its_corpus(cli, gold_run, corpus, has_things):
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("name: sample", f"name: {corpus}"))
    shown = cli("predict", "a.txt", "--model", "run", "--singletons").out
    assert shown.startswith("[Ann]1 lost") and ("keys]" in shown) == has_things


def test_the_spacy_component_fills_the_spans(detecting_run):
    nlp = spacy.blank("en")
    nlp.add_pipe("clustercoref", config={"model": str(detecting_run)})
    text = "Maria opened her shop.  She smiled at Tom, and he waved his hat."
    clusters = clustercoref.load(detecting_run).predict(text).clusters
    doc = nlp(text)
    found = {key: [(s.start_char, s.end_char) for s in of] for key, of in doc.spans.items()}
    assert found == {f"coref_clusters_{n}": list(of) for n, of in enumerate(clusters, 1)} != {}
    assert not nlp("").spans


@pytest.mark.parametrize(
    ("name", "clusters"),
    [
        ("general", [["Ann", "her", "She"], ["her keys", "them"]]),
        ("literary", [["Ann", "her", "She"]]),  # keys are of no kind that LitBank labels
    ],
)
def test_the_readmes_example_is_right(name, clusters):
    found = clustercoref.load(name).predict("Ann lost her keys. She found them.")
    assert [[mention.text for mention in cluster] for cluster in found.clusters] == clusters


@pytest.mark.parametrize("name", ["general", "literary"])
def test_gender_outweighs_parallel_wording(name):
    found = clustercoref.load(name).predict("Liam Porter admires Clara. She admires Hugo.")
    assert [[mention.text for mention in c] for c in found.clusters] == [["Clara", "She"]]


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_is_small_pinned_and_has_a_card(name):
    run = run_of(name)
    assert run.finished() and run.config.detector
    assert sum(file.stat().st_size for file in run.folder.iterdir()) < 15_000_000
    encoder = run.config.policy["init_args"]["pairs"]["init_args"]["encoder"]["init_args"]
    assert re.fullmatch(r"[0-9a-f]{40}", encoder["revision"])
    assert "Licence" in (run.folder / "README.md").read_text(encoding="utf-8")
