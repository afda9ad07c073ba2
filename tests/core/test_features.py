from dataclasses import replace

import pytest

from clustercoref import Span, parse_brackets
from clustercoref.features.heads import head_word
from clustercoref.features.mentions import KINDS, mention_traits


@pytest.mark.parametrize(
    ("text", "head"),
    [
        ("the old king of Spain", "king"),
        ("Mr. Brown , who sang", "Brown"),
        ("Ann 's younger brother", "brother"),
        ("the ship 's", "ship"),
        ("she", "she"),
    ],
)
def test_the_head_by_rule(text, head):
    document = parse_brackets(f"[{text}]1")
    assert document.tokens[head_word(document, document.mentions[0])] == head


def test_a_parse_overrules_the_rule():
    plain = parse_brackets("the man selling fish")
    parsed = replace(
        plain, tags=["DT", "NN", "VBG", "NN"], parses=["(NP(NP*", "*)", "(VP*", "(NP*)))"]
    )
    assert (head_word(plain, Span(0, 4)), head_word(parsed, Span(0, 4))) == (3, 1)


def test_kinds_of_mention_and_who_speaks():
    document = parse_brackets('" [I]1 saw [the cook]2 , " said [Ann]1 .')
    traits = mention_traits(document, document.mentions)
    assert [KINDS[kind] for kind in traits.kind] == ["pronoun", "nominal", "name"]
    assert traits.voice.tolist() == [2, 2, -1]


def test_an_abbreviation_is_no_pronoun():
    document = parse_brackets("[US]1 troops helped [us]2 with [IT]3 , and [YOU]4 saw [it]3 .")
    traits = mention_traits(document, document.mentions)
    kinds = [KINDS[kind] for kind in traits.kind]
    assert kinds == ["name", "pronoun", "name", "pronoun", "pronoun"]
    assert len(set(traits.text_id)) == len(set(traits.head_id)) == 5
