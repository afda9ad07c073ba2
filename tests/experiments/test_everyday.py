import json
from collections import Counter

import pytest

from clustercoref import InputError, load_corpus
from clustercoref.formats.text import tokenise

KINDS = """given-speakers speaker-labels quotation address cataphora agreement rarer-pronouns lines
opening-name""".split()
# The sentences that prompted each kind, which a model may have been tuned to get right.
KNOWN = """I am tired|I am hungry|I owe you|I am late|could you send the draft|Before she left
Nadia locked the desk|Liam Porter admires|She admires Hugo|is our new designer|They start on Monday
Mona met Carl|Carl thanked her|Mona Reyes|She has two cats""".replace("\n", "|").split("|")


def cases():
    return load_corpus("everyday", "dev") + load_corpus("everyday", "test")


@pytest.mark.parametrize(("split", "count"), [("dev", 8), ("test", 17)])
def test_each_kind_has_its_share(split, count):
    assert Counter(d.genre for d in load_corpus("everyday", split)) == dict.fromkeys(KINDS, count)


def test_no_text_is_repeated_or_known():
    texts = [" ".join(case.tokens) for case in cases()]
    assert len(set(texts)) == len(texts)
    assert not [known for known in KNOWN if any(known in text for text in texts)]


def test_every_case_has_a_link_and_only_one_kind_has_speakers():
    for case in cases():
        assert any(len(cluster) > 1 for cluster in case.clusters)
        assert bool(case.speakers) == (case.genre == "given-speakers")


def test_a_case_is_cut_as_raw_text_is():
    by_id = {case.id: case for case in load_corpus("everyday", "dev")}
    case = by_id["quotation-5"]
    raw = tokenise('"I want tea," said Bruno.\n"I want coffee," said Leila.').with_paired_quotes()
    assert (case.tokens, case.sentences) == (raw.tokens, raw.sentences)
    assert [list(map(case.text, c)) for c in case.clusters] == [["I", "Bruno"], ["I", "Leila"]]
    case = by_id["given-speakers-6"]
    assert [case.speakers[mention.start] for mention in case.mentions] == ["A", "B", "A"]


def test_there_is_no_train_split():
    with pytest.raises(InputError, match="never trained on"):
        load_corpus("everyday", "train")


def test_the_cases_are_scored_by_kind(cli):
    flags = "--model", "oracle", "--data", "everyday", "--split", "test", "--json"
    figures = json.loads(cli("evaluate", *flags).out)
    assert list(figures) == [*KINDS, "all"]
    assert figures["all"] == {"probes": 153, "right": 153, "missed_link": 0, "wrong_link": 0}
