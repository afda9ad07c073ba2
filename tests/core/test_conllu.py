import json
from dataclasses import replace
from pathlib import Path

import pytest

from clustercoref import (
    InputError,
    Span,
    parse_brackets,
    read_documents,
    write_documents,
)
from clustercoref.features.heads import head_word, syntactic_head
from clustercoref.formats.trees import parse_bits
from clustercoref.metrics import score_documents

HEADER = "# newdoc id = d\n# global.Entity = eid-etype-head-other\n"
TEXT = f"""{HEADER}# meta::genre = news
# speaker = Mary Ann
1-2 Ann's _ _ _ _ _ _ _ _
1 Ann Ann PROPN NNP _ 3 nmod:poss _ Entity=(e2-thing-3(e1-person-1
2 's 's PART POS _ 1 case _ Entity=e1)
3 van van NOUN NN _ 4 nsubj _ Entity=e2)|SpaceAfter=No
4 stalled stall VERB VBD _ 0 root _ _
4.1 it it PRON PRP _ _ _ 4:obj _

1 Bo Bo PROPN NNP _ 3 nsubj _ Entity=(e3-person-1
2 Li Li PROPN NNP _ 1 flat _ Entity=e3)
3 towed tow VERB VBD _ 0 root _ _
4 it it PRON PRP _ 3 obj _ Entity=(e2-thing-1)
"""


def read(tmp_path, text):
    (tmp_path / "d.conllu").write_text(text)
    [document] = read_documents(tmp_path / "d.conllu")
    return document


def rows(*words):
    lines = (word.split() for word in words)
    return HEADER + "".join(f"{n} w _ _ _ _ _ _ _ {misc}\n" for n, misc in lines)


def test_words_layers_and_clusters(tmp_path):
    document = read(tmp_path, TEXT)
    assert document.tokens == ("Ann", "'s", "van", "stalled", "Bo", "Li", "towed", "it")
    assert document.clusters == (((0, 2),), ((0, 3), (7, 8)), ((4, 6),))
    assert document.speakers == ("Mary Ann",) * 4 + ("",) * 4
    assert (document.genre, document.tags[2]) == ("news", "NN")
    assert document.dependencies[0] == "3:nmod:poss"
    assert [syntactic_head(document, span) for span in document.mentions] == [2, 0, 4, 7]
    assert head_word(document, Span(4, 6)) == 5
    for ending in (".conllu", ".jsonl"):
        write_documents([document], tmp_path / f"copy{ending}")
        assert read_documents(tmp_path / f"copy{ending}") == [document]
    assert (tmp_path / "copy.conllu").read_text().replace("\t", " ") == f"{TEXT}\n"


def test_brackets_are_read_in_their_written_order(tmp_path):
    text = rows("1 Entity=(e1", "2 Entity=e1)(e1", "3 Entity=e1)")
    assert read(tmp_path, text).clusters == (((0, 2), (1, 3)),)


def test_the_header_says_which_field_is_the_id(tmp_path):
    text = rows("1 Entity=(person-1)", "2 Entity=(person-2)", "3 Entity=(place-1)")
    document = read(tmp_path, text.replace("eid-etype-head-other", "entity-GRP"))
    assert document.clusters == (((0, 1), (2, 3)), ((1, 2),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows("1 Entity=(e1", "2 _"), "d.conllu:3: unclosed bracket"),
        (rows("1 _", "2 Entity=e1)"), "d.conllu:4: unopened bracket"),
        (rows("1 Entity=e1"), "d.conllu:3: Entity=e1 is not like"),
        (rows("1 _", "1 _"), "d.conllu:4: expected word 2"),
        (rows("1 Entity=(e1[2/2])"), "d.conllu:3: .* without the parts before"),
        (rows("1 Entity=(e1[1/2])"), "lacks its last part"),
        (rows("1-2 Entity=(e1)"), "d.conllu:3: Entity= belongs on the words"),
        ("1\tAnn\t_\n", "d.conllu:1: 3 columns"),
        ("1 Ann _ _ _ _ 2 nsubj _ _\n", "'2:nsubj' names no word of sentence 1"),
    ],
)
def test_bad_input_names_its_place_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_conversion_counts_what_it_cannot_carry(cli):
    Path("d.conllu").write_text(TEXT)
    warnings = cli("convert", "d.conllu", "d.conll").err
    for loss in ("1 multiword tokens", "1 empty nodes", "9 lemmas", "dependencies of 1 document"):
        assert loss in warnings
    assert "warning" not in cli("convert", "d.conllu", "copy.conllu").err


def test_gums_files_convert_without_loss(corpora, tmp_path):
    documents = read_documents(corpora / "gum" / "dep")
    openings = sum(
        line.partition("Entity=(")[2].partition("|")[0].count("(") + 1
        for file in (corpora / "gum" / "dep").iterdir()
        for line in file.read_text(encoding="utf-8").splitlines()
        if "Entity=(" in line
    )
    assert sum(len(document.mentions) for document in documents) >= openings > 500
    write_documents(documents, tmp_path / "copy.conllu")
    assert read_documents(tmp_path / "copy.conllu") == documents


def test_trees_are_aligned_by_word():
    trees = "(ROOT (NP (NN a) (-LRB- -LRB-))\n  (VB b))\n\n(ROOT (NN c))"
    assert parse_bits(trees, ["a", "x", "(", "b", "c"]) == ("(ROOT(NP*", "*", "*)", "*)", "(ROOT*)")


def test_head_match_pairs_mentions_one_to_one():
    key = parse_brackets("[the old king of Spain]1 saw [his]1 [dog]2 and [it]2 .")
    shorter = parse_brackets("the [old king]1 of Spain saw [his]1 [dog]2 and [it]2 .")
    twice = parse_brackets("[the old [king]1 of]1 Spain saw [his]1 [dog]2 and [it]2 .")
    assert score_documents([key], [shorter]).conll < 1
    assert score_documents([key], [shorter], match="head").conll == 1
    assert score_documents([key], [twice], match="head")["mentions"][:2] == (1, 0.8)


def test_a_dropped_singleton_takes_no_match():
    key = parse_brackets("[the king]1 saw [himself]1")
    response = parse_brackets("[the [king]1]2 saw [himself]1")
    assert score_documents([key], [response], "drop", "head").conll == 1


def test_head_match_takes_its_heads_from_the_keys_parse(cli, tmp_path):
    key = read(tmp_path, TEXT)
    clusters = [[(0, 1)], [(2, 3), (7, 8)], [(4, 5)]]
    write_documents([replace(key, clusters=clusters, dependencies=None)], "response.conllu")
    scores = cli("score", "d.conllu", "response.conllu", "--match", "head", "--json").out
    assert json.loads(scores)["conll"] == 1
