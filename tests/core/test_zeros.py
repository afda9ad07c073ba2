"""CorefUD's zeros, discontinuous mentions and relations, from the file to the score and back."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from clustercoref import InputError, Span, read_documents, write_documents
from clustercoref.agents import Oracle, StringMatch, record, resolve
from clustercoref.envs import read_trajectory, write_trajectory
from clustercoref.experiments import evaluate
from clustercoref.experiments.runs.provenance import checksum, checksums
from clustercoref.formats.words_only import words_only
from clustercoref.metrics import score_documents

KEY = """\
# newdoc id = d
# global.Entity = eid-etype-head-other
# sent_id = 1
1 Ana _ PROPN _ _ 2 nsubj 2:nsubj Entity=(e1-person-1-name:yes)
2 vio _ VERB _ _ 0 root 0:root _
3 gente _ NOUN _ _ 2 obj 2:obj Entity=(e2[1/2]-person-1)(e3-person-1)
4 ayer _ ADV _ _ 2 advmod 2:advmod _
5 sin _ ADP _ _ 6 case 6:case Entity=(e2[2/2]-person-1
6 casa _ NOUN _ _ 3 nmod 3:nmod Bridge=e1<e2:part|Entity=e2[2/2])|Gloss=home

# sent_id = 2
0.1 _ _ PRON _ _ _ _ 2:nsubj Entity=(e1-person-1)
1 Los _ PRON _ _ 2 obj 2:obj Entity=(e2-person-1)
2 saludó _ VERB _ _ 0 root 0:root _
3 y _ CCONJ _ _ 4 cc 4:cc _
3.1 _ _ PRON _ _ _ _ 4:nsubj Entity=(e4-person-1)|SplitAnte=e1<e4,e2<e4
4 hablaron _ VERB _ _ 2 conj 2:conj _
4.1 _ _ PRON _ _ _ _ 4:obj _

"""
PLAIN = "# newdoc id = e\n# sent_id = 1\n1 Bo _ X _ _ 0 root _ Entity=(e1-person-1)\n\n"


def saved(text, name="key.conllu"):
    Path(name).write_text(text, encoding="utf-8")
    return read_documents(name)


def text_of(name):
    return Path(name).read_text(encoding="utf-8").replace("\t", " ")


@pytest.fixture
def key(cli):
    return saved(KEY)[0]


def test_every_empty_node_is_a_token_and_every_mention_has_a_span(key):
    assert key.tokens[6:] == ("_", "Los", "saludó", "y", "_", "hablaron", "_")
    assert key.dependencies[6:9] == ("3:nsubj", "3:obj", "0:root")
    assert key.clusters == (((0, 1), (6, 7)), ((2, 3),), ((2, 4), (7, 8)), ((10, 11),))
    assert key.parts == (((2, 4), ((2, 3), (4, 6))),)


def test_without_its_clusters_a_document_is_that_of_the_unlabelled_file(key):
    blind = re.sub(r"(Bridge|Entity)=\S+", lambda m: m[0].partition(")|G")[1][2:] or "_", KEY)
    [unlabelled] = saved(blind.replace(" G\n", " Gloss=home\n"))
    assert vars(key.without_clusters()) == vars(unlabelled)
    [related] = saved(PLAIN.replace("Entity=(e1-person-1)", "Bridge=e1<e2"))
    assert related.labels and not related.without_clusters().labels


def test_a_copy_loses_nothing(cli, key):
    assert "warning" not in cli("convert", "key.conllu", "copy.conllu").err
    assert text_of("copy.conllu") == KEY


def test_even_the_right_clusters_are_written_without_the_golds_relations(key):
    write_documents([resolve(Oracle(), key)], "out.conllu")
    assert read_documents("out.conllu") == [key]
    assert not re.search("Bridge|SplitAnte|person", text_of("out.conllu"))


def test_a_changed_document_keeps_its_zeros(key):
    changed = replace(key, genre="news")
    write_documents([changed], "out.conllu")
    assert read_documents("out.conllu") == [changed]


@pytest.mark.parametrize("name", ["out.conll", "out.jsonl", "out.brackets"])
def test_another_format_needs_consent(cli, refusal, key, name):
    message = refusal("convert", "key.conllu", name)
    for loss in (
        "1 Bridge",
        "1 SplitAnte",
        "2 mention(s) with a zero",
        "1 discontinuous",
        "--lossy",
    ):
        assert loss in message
    assert "zeros" in refusal("predict", "key.conllu", "--model", "string-match", "--output", name)
    assert not Path(name).exists()
    cli("convert", "key.conllu", name, "--lossy")
    [cut] = read_documents(name)
    assert len(cut.tokens) == 10 and cut.clusters == (((0, 1),), ((2, 3), (6, 7)))
    assert score_documents([key], [cut])["mentions"][:2] == (3 / 6, 1)


@pytest.mark.parametrize(
    ("id", "enhanced", "found"),
    [
        ("2.1", "4:nsubj", 6),
        ("2.1", "4:obl", 6),  # the parent is enough
        ("2.1", "3:nsubj", 5),
        ("3.1", "3:nsubj", 6),  # what is left is matched by its place
    ],
)
def test_zeros_are_paired_by_their_dependencies(key, id, enhanced, found):
    row = re.search(r"3\.1.*\n", KEY)[0]
    new, following = row.replace("3.1", id).replace("4:nsubj", enhanced), f"\n{int(id[0]) + 1} "
    first, second = KEY.replace(row, "").split("\n\n", 1)
    moved = f"{first}\n\n" + second.replace(following, f"\n{new}{following[1:]}")
    for match in ("exact", "head"):
        scores = score_documents([key], saved(moved, "out.conllu"), match=match)
        assert scores["mentions"].recall == pytest.approx(found / 6)


def test_a_discontinuous_mention_matches_only_with_all_its_parts(key):
    late = KEY.replace("Entity=(e2[2/2]-person-1\n", "_\n").replace("=e2[2/2])", "=(e2[2/2]--1)")
    response = saved(late, "out.conllu")
    assert score_documents([key], response)["mentions"].f1 == pytest.approx(5 / 6)
    assert score_documents([key], response, match="head").conll == 1


def test_evaluate_and_score_agree(cli, key):
    flags = ["--singletons", "keep", "--json"]
    played = cli(
        "evaluate",
        "--data",
        "key.conllu",
        "--model",
        "string-match",
        *flags,
        "--output",
        "out.conllu",
    )
    scored = json.loads(cli("score", "key.conllu", "out.conllu", *flags).out)
    assert scored.items() <= json.loads(played.out).items()
    assert scored["mentions"]["f1"] == 1 > scored["conll"]


def test_a_found_span_does_not_get_the_golds_parts(key):
    result = evaluate(StringMatch(), [key], "keep", mentions=lambda text: key.mentions)
    assert result.scores["mentions"].f1 == pytest.approx(5 / 6)
    write_documents(result.documents, "out.conllu")
    assert score_documents([key], read_documents("out.conllu"), "keep") == result.scores


def test_the_corefud_scorers_cases(scoring_cases):
    folder = scoring_cases / "corefud"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) > 100
    for case in cases:
        sides = (read_documents(folder / case[side], "conllu") for side in ("key", "response"))
        scores = score_documents(*sides, case["singletons"], case["match"])
        for metric in ("muc", "b3", "ceafe", "lea"):
            percents = [100 * value for value in scores[metric]]
            assert percents == pytest.approx(case[metric], abs=0.0051), case


def test_ids_that_two_files_share_are_made_unique(key):
    write_documents([*saved(PLAIN), key], "both.conllu")
    text = text_of("both.conllu")
    mark = re.search(r"sent_id = (d\w+)-1", text)[1]
    assert f"Entity=({mark}.e4-person-1)|SplitAnte={mark}.e1<{mark}.e4,{mark}.e2<{mark}.e4" in text
    assert text.replace(f"{mark}.", "").replace(f"{mark}-", "").endswith(KEY)


def test_new_ids_differ_between_outputs(story, cli):
    ids = []
    for name in ("one", "other"):
        write_documents([replace(story, id=name)], "out.conllu")
        ids.append(set(re.findall(r"(?:sent_id = |Entity=\()([\w.]+)", text_of("out.conllu"))))
    assert len(ids[0]) > 3 and ids[0].isdisjoint(ids[1])


def test_a_trajectory_keeps_the_zeros(key):
    write_trajectory(record(StringMatch(), key), "game.json")
    assert read_trajectory("game.json").document == key


def test_what_release_0_2_recorded_of_such_a_file_still_knows_it(key):
    recorded = "b9ca57a6444e7c3cdedc2c4915f6a088179f5e3dd740e718cfd488728a234ea6"
    assert recorded in checksums([key]) - {checksum([key])}
    assert key.fingerprint == words_only(key).fingerprint


@pytest.mark.parametrize("cells", ["(9|(4 4)|9 9 9)", "(9|(4|9 9|4)|4 9 9)|9"])
def test_a_bare_label_inside_a_mention_is_read(cli, cells):
    rows = "".join(f"{word}\t{cell}\n" for word, cell in zip("ab#d", cells.split(), strict=True))
    [document] = saved(f"#begin document (d)\n{rows}#end document\n", "d.conll")
    assert document.clusters == ((Span(0, 2),), (Span(0, 4),))


@pytest.mark.parametrize("cell", ["9", "(4)|9"])
def test_a_bare_label_outside_its_mention_is_refused(cli, cell):
    with pytest.raises(InputError, match=r"d.conll:3: .* is not like"):
        saved(f"#begin document (d)\na\t(9)\nb\t{cell}\n#end document\n", "d.conll")
