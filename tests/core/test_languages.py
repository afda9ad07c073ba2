"""The sentences are model-written and model-labelled."""

from dataclasses import replace

import numpy as np
import pytest

import clustercoref
from clustercoref import InputError, load_corpus, parse_brackets
from clustercoref.agents import RuleDetector, StringMatch, play, record
from clustercoref.agents.encoders.spacing import detokenise
from clustercoref.envs import read_trajectory, write_trajectory
from clustercoref.experiments import load_config
from clustercoref.features import words
from clustercoref.features.flags import mention_features
from clustercoref.features.identifying import identify_language
from clustercoref.features.mentions import NAME, NOMINAL, PRONOUN, MentionTraits
from clustercoref.features.pairs import LINK_FEATURE_NAMES, pair_features
from clustercoref.features.roles import OTHER, grammatical_roles


def read(text, language):
    document = replace(parse_brackets(text), language=language)
    traits = MentionTraits(document, document.mentions)
    return document, traits, [document.tokens[head] for head in traits.head]


def test_french():
    text = (
        "[son]1 [une jeune femme charmante]2 [M. de Renal]3 [Jules et Jim]4 [J’]5 [le fils du roi]6"
    )
    _, t, heads = read(text, "fr")
    assert heads == ["son", "femme", "Renal", "Jim", "J’", "fils"]
    assert t.kind.tolist() == [PRONOUN, NOMINAL, NAME, NAME, PRONOUN, NOMINAL]
    assert t.gender.tolist() == [0, words.FEMALE, words.MALE, 0, 0, words.MALE]
    assert t.number[3] == words.PLURAL and t.person[4] == 1
    assert read(text, None)[1].gender[0] == words.MALE  # as the English "son"


def test_dutch():
    _, t, heads = read("[men]1 [z'n]2 [het huis van Bo]3 [de boeken]4 [Ik]5", "nl")
    assert heads == ["men", "z'n", "huis", "boeken", "Ik"]
    assert t.kind.tolist() == [PRONOUN, PRONOUN, NOMINAL, NOMINAL, PRONOUN]
    assert t.gender[:2].tolist() == [0, words.MALE] and t.number[3] == words.PLURAL


def test_a_language_without_lists_gets_none_of_the_english_ones():
    document, t, _ = read("[i]1 in [her]2 [the men]3 [hus]4 [lads]5", "da")
    assert PRONOUN not in t.kind and not t.gender.any() and not t.definite.any()
    assert words.PLURAL not in t.number
    assert (grammatical_roles(document, document.mentions).role == OTHER).all()
    with pytest.raises(InputError, match="RuleDetector knows only English"):
        RuleDetector()(document)


def without_lists(text, language=None):
    document = replace(parse_brackets(text), language=language)
    traits = MentionTraits(document, document.mentions, word_lists=False)
    return mention_features(traits), pair_features(traits, *np.tril_indices(len(traits.start), -1))


def test_without_word_lists_neither_the_language_nor_capitals_count():
    text = "[Mr. Bo of York]1 said , “ [I]1 saw [the men]2 . ” [They]2 left [Bo]1 ."
    expected = without_lists(text)
    for other in (without_lists(text.lower()), without_lists(text, "fr")):
        assert all(map(np.array_equal, other, expected))


@pytest.mark.parametrize(
    ("text", "same_words", "overlap"),
    [
        ("[Иван]1 [Ивана]1", 1, True),
        ("[민수는]1 [민수에게]1", 1, True),
        ("[王 经 理]1 [王 经理]1", 1, True),
        ("[华为 公司]1 [华为]1", 0, True),
        ("[华为]1 [深圳]2", 0, False),
        ("[he]1 [the hen]2", 0, False),
    ],
)
def test_wordings_match_across_endings_and_tokens(text, same_words, overlap):
    features = dict(zip(LINK_FEATURE_NAMES, without_lists(text)[1][0], strict=True))
    assert (features["same_words"], features["same_core"] > 0) == (same_words, overlap)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("她来了。", "zh"),
        ("Anna verlor ihren Hut.", "de"),
        ("Ana perdió sus llaves.", "es"),
        ("This book is free to copy. " * 40 + "Il ne savait pas ce qu'elle voulait. " * 900, "fr"),
        *((text, None) for text in ["", "123 456", "😀", "Hi", "Tom ran. He fell.", "Anna sang."]),
        ("Nguyễn Văn Đức lost his keys.", None),
        ("Иван met Ольга. He smiled.", None),
        ("Zhang Wei (张伟) said he would come.", None),
        ("Hun bor her i en liten by med to barn. De liker henne.", "no"),
        ("To by byl but Janka, ale on go nie ma.", "pl"),
        ("Ann said «je ne sais pas» and she left.", None),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_only_what_is_plainly_not_english_gets_a_code(text, code):
    assert identify_language(text) == code


def test_spaces_follow_the_language():
    assert detokenise("hij ziet 'm 's avonds".split(), "nl")[0] == "hij ziet 'm 's avonds"
    assert detokenise("l’ ami , dit - il".split(), "fr")[0] == "l’ami, dit-il"


@pytest.mark.parametrize("code", ["French", "fra", "FR", ""])
def test_a_language_is_its_shortest_code(code):
    with pytest.raises(InputError, match=f"such as en, nl or fr, not '{code}'"):
        read("[il]1", code)


def test_an_english_corpus_stays_english_under_another_languages_model(sample_dev):
    policy, [document, *_] = StringMatch(), sample_dev
    policy._language = "nl"
    assert play(policy, document).episode.state.document.language == "en"
    assert replace(document, language=None) == document != replace(document, language="nl")


def test_a_trajectory_keeps_the_language(tmp_path):
    played = record(StringMatch(), read("[il]1 [il]1", "fr")[0])
    write_trajectory(played, tmp_path / "t.json")
    assert read_trajectory(tmp_path / "t.json").document.language == "fr"


def test_the_long_corpora_say_their_language(corpora):
    for name, language in (("openboek", "nl"), ("fr-litbank", "fr")):
        assert {document.language for document in load_corpus(name)} == {language}
        assert load_config("sample", {"data.name": name}).data.language == language


def test_a_run_reads_new_text_in_the_language_of_its_data(cli, quick, refusal, tmp_path):
    flags = ["--data.language", "fr", "--detector", "LearnedDetector", "--detector.size", "8"]
    cli("train", "--out", "run", *quick, *flags)
    document = clustercoref.load("run").predict("J'aime l'eau.").document
    assert document.tokens == ("J'", "aime", "l'", "eau", ".") and document.language == "fr"
    given = clustercoref.Document("d", ["Il", "dort"])
    assert clustercoref.load("run").predict(given).document.language == "fr"
    (tmp_path / "t.txt").write_text("Il dort.")
    assert "rewriting knows only English" in refusal(
        "predict", "t.txt", "--model", "run", "--rewrite"
    )
