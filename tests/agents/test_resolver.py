import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, strategies as st

import clustercoref
from clustercoref import Document, InputError, parse_brackets
from clustercoref.agents import BatchPolicy, Resolver, RuleDetector, StringMatch, resolve
from clustercoref.agents.resolving.rewriting import rewrite
from clustercoref.formats.text import Tokenised, tokenise


@pytest.fixture(scope="module")
def matcher():
    return Resolver(StringMatch(), RuleDetector())


@pytest.fixture(scope="module")
def trained(detecting_run):
    return clustercoref.load(detecting_run)


def words(prediction):
    return [[prediction.text[start:end] for start, end in spans] for spans in prediction.clusters]


@given(
    st.text(
        st.sampled_from("ab .!\"'\r\n\t\xa0\u200b\u200d\u0301\xad😀\ud800\x00\ufeff"), max_size=30
    )
)
def test_tokens_cover_what_can_be_seen_in_order(text):
    document, _, offsets = tokenise(text)
    assert all(a.end <= b.start for a, b in pairwise(offsets))
    covered = {i for span in offsets for i in range(*span)}
    assert covered >= {i for i, character in enumerate(text) if character in "ab.!\"'😀"}
    assert all(token and not any(map(str.isspace, token)) for token in document.tokens)


def test_sentences_end_after_their_quotes_and_at_blank_lines():
    document = tokenise('Title\r\n\r\n"Stop!" said Mr. Li.\n"Why?" Bo didn\'t.').document
    assert list(map(document.text, document.sentences)) == [
        "Title",
        '" Stop ! " said Mr. Li .',
        '" Why ? "',
        "Bo did n't .",
    ]


def test_offsets_point_into_the_untouched_text(matcher):
    text = "\ufeff😀 We  saw\xa0Zoe\u0308.\r\n\r\nIt was \u200bZoë\u200b, and Zo\xadë!"
    assert words(matcher.predict(text)) == [["Zoe\u0308", "Zoë", "Zo\xadë"]]


@pytest.mark.parametrize("text", ["", " \n", "Ann", "\u200b", "\u0301", "." * 5000])
def test_next_to_no_text_has_no_clusters(trained, text):
    prediction = trained.predict(text)
    assert prediction.clusters == () and prediction.rewritten() == text


def test_a_short_document_is_resolved_as_in_evaluation(trained, sample_dev):
    for document, prediction in zip(
        sample_dev, trained.predict(sample_dev, singletons=True), strict=True
    ):
        assert prediction.document == resolve(trained.policy, document, trained.detector)
        for first, *others in prediction.clusters:
            assert first.probability is None and all(0.1 < m.probability <= 1 for m in others)
            assert first.text == document.text(first.tokens)
    assert pickle.loads(pickle.dumps(prediction)).as_dict() == prediction.as_dict()


def test_a_speakers_name_is_a_string():
    with pytest.raises(InputError, match="the name a string"):
        Resolver(StringMatch()).predict("I came. I left.", speakers=[(0, 7, 1), (8, 15, 2)])


def test_own_mentions_and_speakers():
    class SameSpeaker(BatchPolicy):
        def encode(self, document, mentions):
            return np.array([document.speakers[span.start] for span in mentions])

        def scores(self, who, offers):
            return np.insert(1.0 * (who[offers.anaphors] == who[offers.antecedents]), 0, 0.5, 1)

    turns = [(0, 2, "A"), (2, 4, "B"), (4, 7, "A")]
    resolver = Resolver(SameSpeaker())
    found = resolver.predict("a b cdd", mentions=[(0, 1), (2, 3), (4, 5)], speakers=turns)
    assert found.clusters == (((0, 1), (4, 5)),)
    assert found.clusters[0][1].probability == pytest.approx(0.506, abs=0.001)
    document = Document("d", ["a", "b", "c"], speakers=["A", "B", "B"])
    found = resolver.predict(document, mentions=[(0, 1), (1, 2), (2, 3)], singletons=True)
    assert words(found) == [["a"], ["b", "c"]]
    with pytest.raises(InputError, match="characters 1 to 2 hold no word"):
        resolver.predict("a b", mentions=[(1, 2)])


def test_a_model_without_a_detector_refuses_raw_text():
    with pytest.raises(InputError, match="has no mention detector"):
        Resolver(StringMatch()).predict("So he left, he said.")


@pytest.mark.parametrize("filler", ["The rain fell all day long. ", "rain and more rain "])
def test_an_entity_returns_after_any_distance(matcher, filler):
    text = "We met Ann Lee, and she smiled. " + filler * 2000 + "We met Ann Lee and Bo and Bo."
    assert words(matcher.predict(text)) == [["We"] * 2, ["Ann Lee"] * 2, ["Bo"] * 2]


def test_a_long_text_loses_no_mention_and_keeps_a_chain_whole(matcher):
    text = "Then he saw the sky. " * 1500
    assert words(matcher.predict(text)) == [["he"] * 1500]
    crossing = [(i + 16, i + 25) for i in range(0, len(text) - 25, 21 * 5)]
    [cluster] = matcher.predict(text, mentions=crossing).clusters
    assert list(cluster) == crossing


def test_a_trained_model_reads_too_many_mentions_for_all_pairs(trained, sample_dev):
    text = " ".join(" ".join(document.tokens) for document in sample_dev) * 25
    found = trained.predict(text, singletons=True).document.mentions
    assert len(found) > 3000 and found[-1].end > len(text.split()) - 50


@pytest.mark.parametrize("text", ["a " * 11, "a," * 6, "a" * 600, Document("d", ["a"] * 11)])
def test_past_the_limit_a_text_is_refused(text):
    with pytest.raises(InputError, match="limit of 10 tokens"):
        Resolver(StringMatch(), RuleDetector(), max_tokens=10).predict(text)


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        (
            "[Ann]1 lost [[her]1 keys]2 . [She]1 found [them]2",
            "Ann lost Ann's keys . Ann found Ann's keys",
        ),
        (
            "[The dog]1 ate . Bo gave [it]1 [its]1 bone",
            "The dog ate . Bo gave the dog the dog's bone",
        ),
        ("[Ann]1 : give [her]1 the cup of [hers]1", "Ann : give Ann the cup of Ann's"),
        ("[the boys]1 lost [their]1 way", "the boys lost the boys' way"),
        (
            "[a cook]1 , [Bo 's]1 pal ; [he]1 hurt [himself]1",
            "a cook , Bo 's pal ; Bo hurt himself",
        ),
        (
            "[the man who lost [his]1 hat]1 . [He]1 wept",
            "the man who lost the man's hat . The man wept",
        ),
        ("[He]1 said [he]1 and [I]2 , [Bo]2 , left", "He said he and I , Bo , left"),
        ("[[her]2 son]1 and [[his]1 aunt]2", "his aunt's son and her son's aunt"),
    ],
)
def test_rewriting(marked, wanted):
    assert rewrite(Tokenised.of(parse_brackets(marked))) == wanted


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ('late." Then "Go," said Bo.', "late . ” Then “ Go , ” said Bo ."),
        ('"One.\n\n"Two," he said.', "“ One . “ Two , ” he said ."),
        ("said ``Go'' to \" him \"", "said “ Go ” to “ him ”"),
    ],
)
def test_the_spaces_beside_a_quotation_mark_say_which_it_is(text, read):
    assert " ".join(tokenise(text).with_paired_quotes().tokens) == read


def test_a_subject_that_starts_a_phrase_is_no_possessor():
    text = "[My dad]1 came .\nThen [[he]1 and [Ann]2]3 saw [[her]2 and Bo]4 at [[her]2 door]5 ."
    rewritten = "My dad came . Then my dad and Ann saw Ann and Bo at Ann's door ."
    assert rewrite(Tokenised.of(parse_brackets(text))) == rewritten


def test_singletons_is_no_string_here():
    with pytest.raises(InputError, match="True or False"):
        Resolver(StringMatch()).predict("Ann left.", singletons="drop")
