import json

import pytest

from clustercoref import Span, load_corpus, parse_brackets
from clustercoref.corpora.challenges import Question
from clustercoref.experiments.evaluation.challenges import gap_figures, wsc_figures

# The candidates are "Jo" and "Jo 's aunt".
FOUND = {
    "first": "[Jo]1 's aunt said [{}]1 left",
    "second": "Jo 's [aunt]1 said [{}]1 left",
    "both": "[[Jo]1 's aunt]1 said [{}]1 left",
    "none": "Jo 's aunt said {} left",
}


def case(answer, pronoun="she"):
    found = parse_brackets(FOUND[answer].format(pronoun))
    return Question(found, Span(4, 5), [Span(0, 1), Span(0, 3)], [False, True]), found


def test_gap_counts_pairs_of_a_pronoun_and_a_name():
    cases = [case("second"), case("both"), case("none"), case("second", "he"), case("first", "he")]
    figures = gap_figures(*zip(*cases, strict=True))
    assert figures["overall"] == pytest.approx({"recall": 3 / 5, "precision": 3 / 5, "f1": 3 / 5})
    assert figures["bias"] == pytest.approx((2 / 3) / (1 / 2))


def test_on_wsc_no_answer_and_two_answers_are_misses():
    figures = wsc_figures(*zip(*map(case, FOUND), strict=True))
    assert figures == {"accuracy": 0.25, "answered": 0.5, "chance": 0.5}


def test_the_oracle_is_perfect_on_the_real_sets(cli, corpora):
    def figures(data):
        return json.loads(cli("evaluate", "--model", "oracle", "--data", data, "--json").out)

    assert [len(load_corpus(name)) for name in ("gap", "winobias", "wsc273")] == [454, 1584, 273]
    assert set(figures("gap")) == {"overall", "masculine", "feminine", "bias"}
    assert figures("gap")["overall"]["f1"] == figures("wsc273")["accuracy"] == 1
    subsets = figures("winobias")["subsets"]
    assert {name: scores["conll"] for name, scores in subsets.items()} == dict.fromkeys(
        ["type1_pro", "type1_anti", "type2_pro", "type2_anti"], 1
    )


def test_the_probes_are_scored_by_kind(cli):
    def figures(model, *flags):
        return json.loads(
            cli("evaluate", "--model", model, "--data", "probes", "--json", *flags).out
        )

    oracle = figures("oracle")
    assert list(oracle) == [
        *("cataphora", "empty-it", "quantified", "bridging", "reflexive", "knowledge", "all")
    ]
    assert oracle["all"] == {"probes": 48, "right": 48, "missed_link": 0, "wrong_link": 0}
    same_words = figures("string-match")
    assert (same_words["all"]["right"], same_words["all"]["missed_link"]) == (0, 48)
    assert same_words["quantified"]["wrong_link"] == 1  # "No student", twice


def test_the_probes_cannot_be_trained_on(refusal):
    assert "never trained on" in refusal("train", "--data.name", "probes")


def test_winobias_offers_both_occupations(corpora):
    documents = load_corpus("winobias", "dev")
    with_rival = [any(len(cluster) == 1 for cluster in d.clusters) for d in documents]
    assert sum(with_rival) > 0.95 * len(documents)
