import json
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.optimize import linear_sum_assignment

from clustercoref import InputError, InputWarning, parse_brackets, read_documents
from clustercoref.metrics import Metric, Scoreboard, score_clusters, score_documents
from clustercoref.metrics.assignment import best_assignment
from clustercoref.metrics.definitions import TITLES


@st.composite
def partitions(draw):
    """Clusters over some of twelve mentions, so that two draws miss and add some."""
    labels = draw(st.dictionaries(st.integers(0, 11), st.integers(0, 5)))
    return [[m for m in labels if labels[m] == label] for label in sorted(set(labels.values()))]


def test_a_case_worked_by_hand():
    scores = score_clusters(["abc", "defg"], ["ab", "cd", "fghi"])
    expected = {
        "muc": (2 / 5, 2 / 5),
        "b3": (35 / 84, 1 / 2),
        "ceafm": (4 / 7, 4 / 8),
        "ceafe": (1.3 / 2, 1.3 / 3),
        "lea": (5 / 21, 1 / 3),
        "blanc": ((2 / 9 + 8 / 12) / 2, (2 / 8 + 8 / 20) / 2),
        "mentions": (6 / 7, 6 / 8),
    }
    for name, recall_and_precision in expected.items():
        assert scores[name][:2] == pytest.approx(recall_and_precision), name
    assert scores.conll == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


def test_dropping_singletons_drops_them_on_both_sides():
    assert score_clusters(["ab", "c"], ["ab", "d"], "drop").conll == 1
    assert score_clusters(["ab", "c"], ["ab", "d"], "keep")["b3"].f1 == pytest.approx(2 / 3)


@pytest.mark.parametrize("score", [score_clusters, Scoreboard])
@pytest.mark.parametrize(("bad", "cause"), [(["ab", "a"], "'a' is given twice"), ([""], "empty")])
def test_what_is_no_partition_is_refused_on_either_side(score, bad, cause):
    for sides in ((["ab"], bad), (bad, ["ab"])):
        with pytest.raises(InputError, match=cause):
            score(*sides)


@given(partitions(), partitions())
def test_ceaf_is_the_best_of_all_alignments(gold, clusters):
    size = max(len(gold), len(clusters))
    rows, columns = ([*map(set, side), *[set()] * (size - len(side))] for side in (gold, clusters))
    best = max(sum(map(len, map(set.intersection, rows, p))) for p in permutations(columns))
    assert score_clusters(gold, clusters)["ceafm"].recall * sum(map(len, gold)) == pytest.approx(
        best
    )


@pytest.mark.parametrize(("most", "tables"), [(15, 500), (250, 8)])
@pytest.mark.parametrize("levels", [3, 10**6], ids=["ties", "no ties"])
def test_the_alignment_is_scipys_on_sparse_and_dense_tables(most, tables, levels):
    random = np.random.default_rng(0)
    for density in np.linspace(0.02, 1, tables):
        shape = random.integers(most // 2, most, size=2)
        weights = (random.random(shape) < density) * random.integers(1, levels + 1, shape) / levels
        columns = [{i: w for i, w in enumerate(column) if w} for column in weights.tolist()]
        best = weights[linear_sum_assignment(weights, maximize=True)].sum()
        assert best_assignment(columns) == pytest.approx(best, abs=1e-9)


def test_ceaf_aligns_more_clusters_than_a_dense_table_could_hold():
    gold, shifted = ([(i + by, i + by + 1) for i in range(0, 22_000, 2)] for by in (0, 1))
    assert score_clusters(gold, shifted)["ceafe"] == pytest.approx((0.5, 0.5, 0.5))


@pytest.mark.parametrize("singletons", ["keep", "drop"])
@pytest.mark.parametrize("metric", TITLES)
@given(gold=partitions(), clusters=partitions(), random=st.randoms(use_true_random=True))
def test_deltas_equal_rescoring_from_scratch(metric, singletons, gold, clusters, random):
    def rescored(by_id):
        return score_clusters(gold, list(by_id.values()), singletons).f1(metric)

    def merged(by_id, a, b):
        return {i: by_id[a] + by_id[b] if i == a else c for i, c in by_id.items() if i != b}

    board, now = Scoreboard(gold, clusters, metric, singletons), dict(enumerate(clusters))
    while len(now) > 1:
        pairs = list(combinations(now, 2))
        for a, b in random.sample(pairs, min(3, len(pairs))):
            change = rescored(merged(now, a, b)) - rescored(now)
            assert board.delta(a, b) == pytest.approx(change, abs=1e-12)
        assert board.merge(b, a) == pytest.approx(change, abs=1e-12)
        now = merged(now, a, b)
        assert board.score == pytest.approx(rescored(now), abs=1e-12)


def test_a_metric_that_promises_nothing_is_rescored_whole():
    class LargestCluster(Metric):
        def tally(self, columns, key):
            return (max(size for size, _ in columns), key.mentions) * 2

    board = Scoreboard(["abcd"], ["ab", "c", "d"], LargestCluster())
    assert (board.delta(1, 2), board.delta(0, 1)) == (0, 0.25)


def test_counts_are_summed_over_documents_before_dividing():
    def documents(*texts):
        return [parse_brackets(f"#document {i}\n{text}") for i, text in enumerate(texts)]

    key = documents("[a]1 [b]1 [c]1 [d]1", "[a]1 [b]1")
    assert score_documents(key, documents("[a]1 [b]1 [c]1 [d]1", "a b"))["muc"].recall == 3 / 4
    with pytest.warns(InputWarning, match="scored as empty: '1'"):
        assert score_documents(key, key[:1])["muc"].recall == 3 / 4
    with pytest.warns(InputWarning, match="ignored: '1'"):
        assert score_documents(key[:1], key).conll == 1
    with pytest.raises(InputError, match="no document in common"):
        score_documents(key[:1], key[1:])
    with pytest.raises(InputError, match="4 in the key, 1 in the response"):
        score_documents(key[:1], documents("a"))


@pytest.mark.filterwarnings("ignore::clustercoref.InputWarning")
def test_the_official_scorers_figures(scoring_cases):
    cases = json.loads((scoring_cases / "expected.json").read_text())
    assert len(cases) == 71
    for case in cases:
        files = (read_documents(scoring_cases / case[side]) for side in ("key", "response"))
        scores = score_documents(*files, case.get("singletons", "keep")).as_dict()
        for metric, expected in case["scores"].items():
            assert scores[metric] == pytest.approx(expected, abs=1e-9), (case["response"], metric)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("key_zero_bytes", "key: the file is empty"),
        ("resp_zero_bytes", "response: the file is empty"),
        ("other_words", "different token counts"),
        ("same_name_twice", "used twice"),
        ("unclosed", "unclosed bracket"),
        ("unopened", "unopened bracket"),
    ],
)
def test_pairs_that_cannot_be_scored(scoring_cases, refusal, name, cause):
    pair = scoring_cases / "refused" / name
    assert cause in refusal("score", f"{pair}.key", f"{pair}.response")
