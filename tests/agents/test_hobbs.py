import re
from dataclasses import replace

import pytest

from clustercoref import Document, InputError, Span
from clustercoref.agents import Hobbs, check_policy, play, resolve
from clustercoref.features.heads import phrases_within
from clustercoref.formats.trees import parse_bits


def parsed(*trees):
    """Every noun phrase and pronoun is a mention."""
    tags, tokens = zip(*re.findall(r"\((\S+) ([^\s()]+)\)", " ".join(trees)), strict=True)
    sentences, start = [], 0
    for tree in trees:
        sentences.append(Span(start, start := start + len(re.findall(r"\w\)", tree))))
    parses = parse_bits(" ".join(trees), tokens)
    spans = {s for s, label in phrases_within(parses, Span(0, start)) if label.startswith("NP")}
    spans |= {Span(i, i + 1) for i, tag in enumerate(tags) if tag == "PRP$"}
    return Document("trees", tokens, sentences, [[s] for s in spans], tags=tags, parses=parses)


def order(*trees, **agreement):
    """The proposals for the last pronoun."""
    document = parsed(*trees)
    links = Hobbs(**agreement).prepare(document.without_clusters(), document.mentions).links
    last = max((link.anaphor for link in links), default=None)
    return [document.text(document.mentions[j]) for i, j, _ in links if i == last]


def np(word):
    return f"(NP (NNP {word}))"


HIM = "(NP (PRP him))"
HE_LEFT = "(S (NP (PRP he)) (VP (VBD left)))"


def test_steps_1_and_2_go_up_to_the_first_np_or_s_which_is_not_proposed():
    assert order(f"(S {np('Al')} (VP (VBD fed) (NP (PRP$ his) (NN dog))))") == ["Al"]


def test_step_3_needs_an_np_or_s_between_the_proposal_and_x():
    assert order(f"(S {np('Al')} (VP (VBD saw) {HIM}))") == []
    subject = f"(NP-SBJ (NP (DT a) (NN friend)) (PP (IN of) {np('Al')}))"
    assert order(f"(S {subject} (VP (VBD saw) {HIM}))") == ["Al"]


def test_step_4_takes_the_latest_sentence_first_and_each_breadth_first():
    first = f"(S {np('Al')} (VP (VBD slept)))"
    second = f"(S (PP (IN To) (PP (IN near) {np('Bo')})) {np('Cy')} (VP (VBD sent) {np('Di')}))"
    assert order(first, second, HE_LEFT) == ["Cy", "Di", "Bo", "Al"]


def test_steps_5_and_7_go_up_and_propose_any_np_on_the_left():
    tree = f"(S {np('Al')} (VP (VBD told) {np('Bo')} (SBAR (IN that) {HE_LEFT})))"
    assert order(tree) == ["Al", "Bo"]


@pytest.mark.parametrize(("preposition", "proposed"), [("in", True), ("of", False)])
def test_step_6_proposes_x_unless_the_path_came_through_its_n_bar(preposition, proposed):
    driver = f"(NP (NP (DT a) (NN driver)) (PP (IN {preposition}) (NP (PRP$ his) (NN truck))))"
    found = order(f"(S {np('Al')} (VP (VBD saw) {driver}))")
    assert found == [f"a driver {preposition} his truck"] * proposed + ["Al"]


def test_step_8_looks_right_of_the_path_but_not_below_an_np_or_s():
    subject = f"(NP (NN son) (PP (IN of) {np('Al')}))"
    clause = f"(SBAR (S {np('Cy')} (VP (VBD won))))"
    tree = f"(S (SBAR (IN When) {HE_LEFT}) {subject} (VP (VBD told) {np('Bo')} {clause}))"
    assert order(tree) == ["son of Al", "Bo"]


def test_step_9_repeats_from_each_higher_clause_before_any_earlier_sentence():
    inner = f"(S {np('Bo')} (VP (VBD knew) {HE_LEFT}))"
    trees = f"(S {np('Cy')} (VP (VBD slept)))", f"(S {np('Al')} (VP (VBD said) {inner}))"
    assert order(*trees) == ["Bo", "Al", "Cy"]


@pytest.mark.parametrize(
    ("switch", "clash"),
    [("gender", "(NP (NN woman))"), ("number", "(NP (NNS dogs))"), ("person", "(NP (PRP I))")],
)
def test_each_kind_of_agreement_can_be_switched_off(switch, clash):
    trees = f"(S {clash} (VP (VBD saw) {np('Al')}))", HE_LEFT
    assert order(*trees) == ["Al"]
    assert order(*trees, **{switch: False})[1:] == ["Al"]


def test_it_joins_third_person_pronouns_alone():
    saw = f"(S {np('Al')} (VP (VBD saw) (NP (PRP me))))"
    document = parsed(saw, saw, HE_LEFT)
    joined = [c for c in resolve(Hobbs(), document).clusters if len(c) > 1]
    assert joined == [(Span(3, 4), Span(6, 7))]
    assert check_policy(Hobbs(), [document]) is None
    other_gold = document.with_clusters([document.mentions])
    assert play(Hobbs(), other_gold).episode.clusters == play(Hobbs(), document).episode.clusters


def test_brackets_that_do_not_pair_up_do_no_harm():
    document = parsed(f"(S {np('Al')} (VP (VBD slept)))", HE_LEFT)
    broken = replace(document, parses=("(S(NP*)", "*))))", "(S(NP*)", "(VP*"))
    assert resolve(Hobbs(), broken).clusters == resolve(Hobbs(), document).clusters


def test_it_says_when_there_are_no_trees(story, refusal):
    with pytest.raises(InputError, match="'story' has none"):
        resolve(Hobbs(), story)
    assert "constituency trees" in refusal("evaluate", "--model", "hobbs", "--data", "sample")
