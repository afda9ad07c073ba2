"""The texts are model-written and model-labelled. They are tests, and no evidence of accuracy."""

import json
from dataclasses import replace
from pathlib import Path

import gymnasium
import pytest
import torch

import clustercoref
from clustercoref import Document, InputError, load_corpus, parse_brackets, write_documents
from clustercoref.agents import MultilingualEncoder, StringMatch, play
from clustercoref.experiments import load_policy
from clustercoref.experiments.runs.folder import Run

TINY = str(Path(__file__).parents[1] / "release/version-0.2/tiny")
ENGLISH = "Ann lost her keys. She found them."
GERMAN = "Anna hat ihre Schlüssel verloren. Sie hat sie später gefunden."
FRENCH = "[Anne]1 a perdu [son]1 chapeau dans la rue .\n[Elle]1 ne l' a jamais retrouvé ."
SMALL = ["--detector", "LearnedDetector", "--detector.size", "8", "--pretrain_epochs", "0"]
# Each text, its language, and the words that stand for its woman.
CASES = [
    ("安娜丢了她的钥匙。她后来找到了它们。", "zh", ["安娜", "她", "她"]),
    ("Anna hat ihren Hut verloren. Sie hat ihn später gefunden.", "de", ["Anna", "ihren", "Sie"]),
    ("Ana perdió su sombrero. Ella lo encontró más tarde.", "es", ["Ana", "su", "Ella"]),
    ("Анна потеряла ключи. Позже она их нашла.", "ru", ["Анна", "она"]),
    ("Kari mistet nøklene. Hun fant dem igjen senere.", "no", ["Kari", "Hun"]),
    ("민지는 열쇠를 잃어버렸다. 그녀는 나중에 그것을 찾았다.", "ko", ["민지는", "그녀는"]),
    ("花子は鍵をなくした。彼女は後でそれを見つけた。", "ja", ["花子", "彼女"]),
    (ENGLISH, "en", ["Ann", "her", "She"]),
]


def french_file(name, text=FRENCH):
    write_documents([replace(parse_brackets(text), id=name)], f"{name}.conll")
    return f"{name}.conll"


@pytest.fixture(scope="module")
def found():
    """With no model named."""
    return clustercoref.load().predict([text for text, _, _ in CASES])


def test_each_text_goes_to_the_model_of_its_language(found):
    assert [one.document.language for one in found] == [code for _, code, _ in CASES]
    assert found[-1].clusters == clustercoref.load("general").predict(ENGLISH).clusters


@pytest.mark.parametrize("case", range(len(CASES)), ids=[code for _, code, _ in CASES])
def test_a_name_is_linked_to_its_pronouns(found, case, request):
    _, code, words = CASES[case]
    if code in ("ko", "ja"):
        request.applymarker(pytest.mark.xfail(reason="a weakness that the model's card states"))
    assert words in [[mention.text for mention in cluster] for cluster in found[case].clusters]


@pytest.mark.parametrize("model", ["general", "literary"])
def test_an_english_model_refuses_another_language(cli, refusal, model):
    Path("de.txt").write_text(GERMAN, encoding="utf-8")
    for flags in ([], ["--language", "de"]):
        message = refusal("predict", "de.txt", "--model", model, *flags)
        assert "'de.txt' is de, and this model knows only English" in message
    assert "'a' is fr" in refusal("evaluate", "--model", model, "--data", french_file("a"))
    with pytest.raises(InputError, match="knows only English"):
        clustercoref.load(model).predict(Document("d", GERMAN.split()))


def test_the_user_may_say_that_a_text_is_english(cli, refusal, detecting_run):
    Path("de.jsonl").write_text(json.dumps({"text": GERMAN}))
    predict = ["predict", "de.jsonl", "--model", detecting_run, "--json"]
    assert "only English" in refusal(*predict)
    assert json.loads(cli(*predict, "--language", "en").out)["text"] == GERMAN
    cli("evaluate", "--model", detecting_run, "--data", french_file("a"), "--language", "en")
    resolver = clustercoref.load(detecting_run)
    assert resolver.predict([GERMAN], language="en")[0].document.language == "en"
    assert "shortest code" in refusal(*predict, "--language", "German")
    with pytest.raises(InputError, match="shortest code"):
        resolver.predict("Hi.", language="")


def test_markup_has_no_say_in_the_language():
    page = f'<div class="the main content of the page" title="this is the story">{GERMAN}</div>'
    resolver = clustercoref.load("string-match", detector="rules")
    assert resolver.predict(page, mentions=[]).document.language == "de"


def test_a_corpus_file_without_a_code_gets_its_own_word_lists(cli):
    [document] = load_corpus(french_file("a"))
    assert play(StringMatch(), document).episode.state.document.language == "fr"
    env = gymnasium.make("clustercoref.envs:ClusterMerge-v0", data="a.conll")
    env.reset(seed=0)
    assert env.unwrapped.state.document.language == "fr"


def test_a_run_remembers_the_language_that_it_identified(cli):
    dev = french_file("dev", FRENCH.replace("chapeau", "gant"))
    data = ["--data.train", french_file("train"), "--data.dev", dev]
    cli("train", "--out", "run", *data, *SMALL, "--epochs", 1)
    assert clustercoref.load("run").predict("Ah !").document.language == "fr"

    # Earlier releases recorded none, and gave such files the English lists.
    record = Run("run").record
    assert record.pop("languages") == ["fr"]
    Path("run/run.json").write_text(json.dumps(record))
    assert clustercoref.load("run").predict(GERMAN).document.language == "en"


def test_a_corpus_is_read_in_its_own_scheme_unless_the_user_chooses(story):
    encoder = MultilingualEncoder(TINY, overlap=4)
    novel, news = (replace(story, corpus=name) for name in ("fr-litbank", "ontogum"))
    encoder(novel), encoder(news)
    assert encoder.eval().schemes == ["ontonotes", "litbank"]
    assert not torch.allclose(encoder(novel), encoder(news))
    for unknown in (story, replace(story, corpus="openboek")):
        assert encoder(unknown).equal(encoder(news))
    expected, encoder.chosen_scheme = encoder(novel), "litbank"
    assert encoder(news).equal(expected) and encoder(story).equal(expected)


def test_a_scheme_reaches_the_detector_and_the_pair_network(cli, refusal):
    policy = clustercoref.load(scheme="litbank").policy
    readers = [part for part in policy.modules() if isinstance(part, MultilingualEncoder)]
    assert len(readers) > 1 and {part.chosen_scheme for part in readers} == {"litbank"}
    assert not load_policy("multilingual")._only_english
    with pytest.raises(InputError, match="unknown scheme"):
        clustercoref.load(scheme="gum")
    Path("a.txt").write_text(ENGLISH)
    assert "one scheme" in refusal("predict", "a.txt", "--model", "general", "--scheme", "litbank")


def test_the_open_part_of_gum(corpora):
    genres = {document.genre for document in load_corpus("ontogum-open")}
    assert genres == {"academic", "bio", "court", "interview", "news", "voyage"}
