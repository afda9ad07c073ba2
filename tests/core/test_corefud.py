"""What the CorefUD scorer and UD's validator ask of us."""

import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from clustercoref import InputWarning, load_corpus, parse_brackets, read_documents, write_documents
from clustercoref.metrics import matching, score_documents

KEY = """\
# generator = by hand
# newdoc id = first
# global.Entity = eid-etype-head-other
# sent_id = first-s1
# text = Ann's van stalled
1-2 Ann's _ _ _ _ _ _ _ _
1 Ann Ann PROPN NNP Number=Sing 3 nmod:poss 3:nmod:poss Entity=(e2-thing-4(e1-person-1)
2 's 's PART POS _ 1 case 1:case Gloss=of
2.1 own own ADJ JJ _ _ _ 3:amod _
3 van van NOUN NN _ 4 nsubj 4:nsubj Entity=e2)
4 stalled stall VERB VBD _ 0 root 0:root _

# sent_id = second-s1
# newdoc id = second
# text = Bo waved Bo
1 Bo Bo PROPN NNP _ 2 nsubj 2:nsubj Entity=(e3-person-1)
2 waved wave VERB VBD _ 0 root 0:root _
3 Bo Bo PROPN NNP _ 2 obj 2:obj Bridge=e3<e4|Entity=(e4-person-1)|Gloss=Bo

"""
PREDICT = ["--model", "string-match", "--mentions", "gold"]


def unmarked(text):
    """Without the hash that makes new entity ids unique."""
    return re.sub(r"d[0-9a-f]{10}\.", "", text)


def rewritten(document, folder):
    write_documents([document], folder / "d.conllu")
    return (folder / "d.conllu").read_text()


@pytest.mark.parametrize(
    "command", [["predict", "key.conllu", "--singletons"], ["evaluate", "--data", "key.conllu"]]
)
def test_the_output_is_the_input_with_other_clusters(cli, command):
    Path("key.conllu").write_text(KEY)
    cli(*command, *PREDICT, "--output", "out.conllu")
    expected = KEY
    for old, new in [
        ("# generator = by hand\n", ""),
        ("# sent_id = first-s1", "# generator = by hand\n# sent_id = first-s1"),
        ("(e2-thing-4(e1-person-1)", "(e2--4(e1--1)"),
        ("# sent_id = second-s1\n", ""),
        ("= second\n", "= second\n# global.Entity = eid-etype-head-other\n# sent_id = second-s1\n"),
        ("(e3-person-1)", "(e1--1)"),
        ("Bridge=e3<e4|Entity=(e4-person-1)", "Entity=(e1--1)"),
    ]:
        expected = expected.replace(old, new)
    assert unmarked(Path("out.conllu").read_text()).replace("\t", " ") == expected


def test_a_policy_is_shown_no_trace_of_the_gold(tmp_path):
    (tmp_path / "key.conllu").write_text(KEY)
    for document in read_documents(tmp_path / "key.conllu"):
        hidden = document.without_clusters()
        assert document.heads and not hidden.heads
        assert "Entity" not in hidden.conllu and "Bridge" not in hidden.conllu


def test_a_language_does_not_cost_a_document_its_lines(tmp_path):
    (tmp_path / "key.conllu").write_text(KEY)
    document = read_documents(tmp_path / "key.conllu")[0]
    assert rewritten(replace(document, language="fr"), tmp_path) == rewritten(document, tmp_path)


def test_a_changed_document_is_not_written_from_its_old_lines(tmp_path):
    (tmp_path / "key.conllu").write_text(KEY)
    changed = replace(read_documents(tmp_path / "key.conllu")[1], tokens=["Al", "waved", "Al"])
    assert "Bo" not in rewritten(changed, tmp_path)
    assert read_documents(tmp_path / "d.conllu") == [changed]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("[a [b]2]1", "(e2--1)e1)"),
        ("[[a]1 b]2", "(e2--2(e1--1)"),
        ("[a [[b]2]1^2 c]3", "e1)(e3--2(e2--1)"),
    ],
)
def test_brackets_come_in_the_validators_order(tmp_path, text, cell):
    assert f"Entity={cell}\n" in unmarked(rewritten(parse_brackets(text), tmp_path))


def test_a_sentence_without_a_parse_gets_a_tree_that_is_not_read_back(tmp_path, story):
    rows = [line.split("\t") for line in rewritten(story, tmp_path).split("\n") if "\t" in line]
    assert [(row[3], *row[6:8]) for row in rows[:2]] == [("X", "0", "root"), ("X", "1", "dep")]
    assert read_documents(tmp_path / "d.conllu") == [story]


def test_uds_validator_accepts_what_is_written(tmp_path):
    if not (python := os.environ.get("CLUSTERCOREF_UDTOOLS")):
        pytest.skip("CLUSTERCOREF_UDTOOLS does not name a Python that has udtools")
    (tmp_path / "key.conllu").write_text(KEY)
    command = [python, "-m", "udtools.cli", "--lang", "ud", "--level", "2", "--coref"]
    for documents in (read_documents(tmp_path / "key.conllu"), load_corpus("sample", "train")):
        write_documents(documents, tmp_path / "d.conllu")
        done = subprocess.run([*command, tmp_path / "d.conllu"], capture_output=True, text=True)
        assert "*** PASSED ***" in done.stderr, done.stderr


def with_stated_heads(folder, *mentions):
    """Each mention is (entity, first word, last word, head), with words counted from 1."""
    cells = dict.fromkeys(range(1, 21), "")
    for entity, first, last, head in mentions:
        cells[first] += f"(e{entity}-x-{head - first + 1}-"
        cells[last] += ")" if first == last else f"e{entity})"
    rows = (f"{n} _ _ _ _ _ 0 _ _ {f'Entity={cell}' if cell else '_'}" for n, cell in cells.items())
    (folder / "d.conllu").write_text("\n".join(["# newdoc id = d", *rows]))
    return read_documents(folder / "d.conllu")


OTHERS = [(1, 10, 11, 10), (1, 13, 13, 13), (1, 15, 15, 15), (2, 17, 18, 18), (2, 20, 20, 20)]


@pytest.mark.parametrize(
    ("mention", "matches"),
    [
        ((3, 5, 4), True),
        ((4, 4, 4), True),
        ((1, 8, 4), True),
        ((4, 7, 4), True),
        ((4, 5, 5), False),
        ((3, 5, 3), False),  # the key's words, with another head
    ],
)
def test_head_match_takes_the_heads_that_the_files_state(tmp_path, mention, matches):
    key = with_stated_heads(tmp_path, (1, 3, 5, 4), *OTHERS)
    scores = score_documents(key, with_stated_heads(tmp_path, (1, *mention), *OTHERS), match="head")
    assert scores["muc"] == pytest.approx([1 if matches else 3 / 4] * 3)
    assert scores["b3"] == pytest.approx([1 if matches else 17 / 24] * 3)


def test_of_two_with_the_head_the_one_that_covers_more_of_the_key_matches(tmp_path):
    key = with_stated_heads(tmp_path, (1, 3, 5, 4), *OTHERS)
    response = with_stated_heads(tmp_path, (1, 1, 9, 4), (3, 4, 5, 4), *OTHERS)
    assert score_documents(key, response, match="head")["muc"].f1 == 1


def test_a_response_without_heads_is_not_marked_down_for_that(tmp_path):
    [key] = with_stated_heads(tmp_path, (1, 3, 5, 4), *OTHERS)
    assert score_documents([key], [replace(key, heads=())], match="head").conll == 1
    with pytest.warns(InputWarning, match="states no heads"):
        assert score_documents([replace(key, heads=())], [key], match="head").conll == 1


def test_a_tie_is_broken_as_in_one_table_of_the_whole_document(tmp_path):
    """Both rivals cover two words of three. Alone in a table, the first would be taken."""
    key = with_stated_heads(tmp_path, (3, 5, 8, 6), (1, 6, 8, 7), *OTHERS)
    response = with_stated_heads(tmp_path, (3, 4, 7, 7), (1, 7, 8, 7), *OTHERS)
    assert score_documents(key, response, match="head")["muc"].f1 == 1


def test_a_long_document_is_matched_head_by_head(tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "_MOST_CELLS", 0)
    key = with_stated_heads(tmp_path, (1, 3, 5, 4), (3, 7, 7, 7), *OTHERS)
    response = with_stated_heads(tmp_path, (1, 1, 9, 4), (3, 4, 5, 4), *OTHERS)
    scores = score_documents(key, response, match="head")
    assert (scores["muc"].f1, scores["mentions"].f1) == pytest.approx((1, 6 / 7))


@pytest.mark.parametrize(
    ("command", "warns"),
    [
        ("score {0} {0} --match head", True),
        ("score {0} {0}", False),
        ("predict {0} --model string-match --mentions gold --output out.conllu", True),
        ("predict {0} --model string-match --mentions gold --output out.jsonl", False),
        ("evaluate --data {0} --model string-match --output out.conllu", True),
    ],
)
def test_a_key_without_heads_gets_a_warning_that_converting_it_ends(cli, command, warns):
    Path("key.conllu").write_text(KEY.replace("eid-etype-head-other", "eid-etype-other"))
    assert ("states no heads" in cli(*command.format("key.conllu").split()).err) == warns
    cli("convert", "key.conllu", "headed.conllu")
    assert "states no heads" not in cli(*command.format("headed.conllu").split()).err
