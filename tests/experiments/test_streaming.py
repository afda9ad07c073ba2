"""`predict` on many texts."""

import gc
import json
from itertools import count
from pathlib import Path

import pytest
import spacy
import torch

import clustercoref
from clustercoref import read_documents
from clustercoref.agents import Resolver, StringMatch
from clustercoref.agents.resolving import resolver as resolving
from clustercoref.formats import text as raw_text
from clustercoref.formats.text import tokenise

RULES = ["--model", "string-match", "--detector", "rules"]
TEXTS = ["So Bo left, and Bo came.", "", "Maria met Tom. She smiled at him.", "So Al saw Al."]


def write_lines(*records):
    Path("a.jsonl").write_text("".join(f"{json.dumps(record)}\r\n" for record in records))


def test_lines_of_raw_text_and_of_tokens_come_out_in_order(cli, monkeypatch):
    monkeypatch.setattr(resolving, "_GROUP_TEXTS", 2)
    tokens = {"doc_key": "last", "sentences": [["So", "Ed", "saw", "Ed"]]}
    write_lines(*({"text": text} for text in TEXTS), tokens)
    printed = cli("predict", "a.jsonl", *RULES, "--json", "--output", "b.jsonl").out
    found = [json.loads(line) for line in printed.splitlines()]
    assert [one["text"] for one in found] == [*TEXTS, "So Ed saw Ed"]
    assert found[0]["clusters"] == [[[3, 5], [16, 18]]]
    written = read_documents("b.jsonl")
    assert [document.id for document in written] == ["a-1", "a-2", "a-3", "a-4", "last"]
    assert written[-1].clusters == (((1, 2), (3, 4)),)


@pytest.mark.parametrize(
    ("line", "flags", "message"),
    [
        (b'{"body": "Hi"}', "", "a.jsonl:2: expected a string under 'text'"),
        (b'{"text": "Hi"', "", "a.jsonl:2: not JSON"),
        (b'{"text": "caf\xe9"}', "", "a.jsonl:2: not UTF-8"),
        (rb'{"text": "\ud800"}', "", "a.jsonl:2: 'text' holds"),
        (b'{"text": "Hi", "doc_key": "a-1"}', "--output b.jsonl", "'a-1' is used twice"),
        (b"", "--mentions gold", "a.jsonl:1: the key 'doc_key' is missing"),
    ],
)
def test_a_bad_line_is_refused_before_any_output(refusal, line, flags, message):
    Path("a.jsonl").write_bytes(b'{"text": "Hi"}\n' + line)
    assert message in refusal("predict", "a.jsonl", *RULES, *flags.split())


def test_only_a_group_is_read_ahead(monkeypatch):
    monkeypatch.setattr(resolving, "_GROUP_TEXTS", 3)
    resolver, numbers = clustercoref.load("string-match", detector="rules"), count()
    endless = (resolving.Request(tokenise(f"Text {number}")) for number in numbers)
    assert next(resolving.resolve_each(resolver, endless, False)).text == "Text 0"
    assert next(numbers) == 3


def test_the_tokeniser_forgets_old_words(monkeypatch):
    raw_text._tokeniser.cache_clear()
    most = len(raw_text._tokeniser(None).vocab) + 100
    monkeypatch.setattr(raw_text, "_REMEMBERED", most)
    words = [f"ticket{number}" for number in range(250)]
    assert tokenise(" ".join(words)).document.tokens == tuple(words)
    assert len(raw_text._tokeniser(None).vocab) <= most + 1


def test_a_short_text_is_played_at_the_highest_precision_and_the_setting_stays():
    seen, before = [], torch.get_float32_matmul_precision()

    def detector(document):
        seen.append(torch.get_float32_matmul_precision())
        return []

    torch.set_float32_matmul_precision("medium")
    try:
        Resolver(StringMatch(), detector).predict(["So it is.", "So it is. " * 60])
        assert seen == ["highest", "medium"] and torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision(before)


def test_a_command_that_python_calls_leaves_its_objects_to_the_collector(cli):
    write_lines({"text": TEXTS[0]})
    cli("predict", "a.jsonl", *RULES)
    assert gc.isenabled() and not gc.get_freeze_count()


def test_the_spacy_pipe_gives_what_calls_give(detecting_run):
    nlp = spacy.blank("en")
    nlp.add_pipe("clustercoref", config={"model": str(detecting_run), "singletons": True})

    def spans(doc):
        return {key: [(span.start, span.end) for span in of] for key, of in doc.spans.items()}

    piped = [*map(spans, nlp.pipe(TEXTS, batch_size=3))]
    assert piped == [spans(nlp(text)) for text in TEXTS] and any(piped)
