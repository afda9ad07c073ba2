from dataclasses import replace

import numpy as np
import pytest

from clustercoref import Document, parse_brackets
from clustercoref.features.dialogue import DIALOGUE_FEATURES, parties_of, speakers_of
from clustercoref.formats.text import tokenise


def parties(text):
    document = parse_brackets(text)
    return parties_of(document.without_clusters(), document.mentions)


def test_i_is_the_speaker_and_you_the_last_other_one():
    found = parties("{A} [I]1 owe [you]2 .\n{B} [You]1 do .\n{C} [We]3 heard [you]2 .")
    assert found.speaker.tolist() == [0, 0, 1, 2, 2]
    assert found.party.tolist() == [0, 1, 0, -1, 1]


def test_labels_stand_in_for_given_speakers():
    found = parties("[Mira]1 : [I]1 came .\n[I]1 left .\n[Dr. Oz]2 : Did [you]1 ? [I]2 did")
    assert found.party.tolist() == [0, 0, 0, 1, 0, 1]
    assert parties("He said this : [I]1 came .").party.tolist() == [-1]


@pytest.mark.parametrize(
    "layout",
    [
        "[10:0{n}] {name}:",
        "10:0{n}:30 {name}:",
        "{name} (9:0{n} PM):",
        "12/03/2024, 10:0{n} - {name}:",
    ],
)
def test_a_time_stamp_and_capitals_are_not_part_of_a_label(layout):
    names = ["Ann", "Speaker 2", "ANN"]
    lines = [f"{layout.format(n=n, name=name)} I left." for n, name in enumerate(names)]
    document = tokenise("\n".join(lines)).document
    said = zip(document.tokens, speakers_of(document), strict=True)
    assert [speaker for token, speaker in said if token == "I"] == ["Ann", "Speaker 2", "Ann"]


def test_a_salutation_names_the_hearer():
    found = parties("Dear [Tom]1 :\n[I]2 hope [you]1 are well .")
    assert found.speaker.tolist() == [-1, -1, -1]
    assert found.called.tolist() == [-1, -1, 0]


def test_a_label_does_not_speak_a_whole_book():
    sentences = [(start, start + 2) for start in range(0, 400, 2)]
    document = Document("d", ["Note", ":", *["so", "."] * 199], sentences)
    assert speakers_of(document) == ["Note"] * 200 + [""] * 200
    assert speakers_of(replace(document, speakers=["Al"] * 400)) == ["Al"] * 400


@pytest.mark.parametrize(
    ("speaker", "name"),
    [("José", "José"), ("McDonald", "McDonald"), ("JohnRoberts", "Roberts"), ("ann_lee", "Ann")],
)
def test_a_name_is_the_speaker_who_bears_it(speaker, name):
    assert parties(f"{{X}} Ask [{name}]1 .\n{{{speaker}}} [I]1 know .").party.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "called"),
    [
        ("[Greta]1 , can [you]1 come ?", [-1, 0]),
        ("Can [you]1 come , [Greta]1 ?", [1, -1]),
        ("Mira : Hi [Tom]1 , are [you]1 in ?", [-1, 0]),
        ("Did [you]1 ever see [Greta]2 ?", [-1, -1]),
        ("{A} [Greta]1 !\n{B} Are [you]2 lost ?", [-1, -1]),
    ],
)
def test_you_finds_an_address_in_its_own_speech(text, called):
    assert parties(text).called.tolist() == called


def test_the_features_of_a_pair():
    found = parties("{A} [Bo]2 , [I]1 owe [you]2 .\n{Bo} [I]2 know .")
    assert found.features(np.array([2, 3, 3]), np.array([0, 0, 1])).tolist() == [
        [1, 0, 1, 0, 0, 0, 1],
        [0, 1, 0, 1, 0, 0, 0],
        [0, 1, 0, 0, 0, 1, 0],
    ]
    none = np.zeros(0, np.int64)
    assert parties_of(Document("d", []), ()).features(none, none).shape == (0, DIALOGUE_FEATURES)
