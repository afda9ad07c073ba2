from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch

from clustercoref import InputError, Span, load_corpus, parse_brackets
from clustercoref.agents import (
    ClarkManning,
    EndToEnd,
    FeedForwardRanker,
    Lesson,
    LinearRanker,
    LstmEncoder,
    MentionPair,
    PairNetwork,
    PrunedSpans,
    StringMatch,
    Supervised,
    check_policy,
    evaluating,
    resolve,
)
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.experiments import evaluate, load_policy
from clustercoref.features.roles import OBJECT, OBLIQUE, POSSESSOR, SUBJECT, grammatical_roles


def fit(policy, documents, epochs, rate):
    trainer, random = Trainer(policy, Supervised()), np.random.default_rng(0)
    for document in documents * epochs:
        trainer.learn(Supervised(), [Lesson(document, 0, random)], rate)
    return policy


@pytest.mark.parametrize(
    ("system", "rate"), [(LinearRanker, 0.03), (FeedForwardRanker, 0.003), (MentionPair, 0.003)]
)
def test_each_learns_to_beat_string_match_on_new_text(system, rate, sample_dev):
    policy = fit(system(), load_corpus("sample", "train"), 3, rate)
    scores = [evaluate(one, sample_dev).scores.conll for one in (policy, StringMatch())]
    assert scores[0] > scores[1] + 0.03


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_playing_mention_pair_gives_the_connected_components(sample_dev, share):
    policy = MentionPair().eval()
    for document in sample_dev:
        spans = document.mentions
        with torch.no_grad():  # as in play, to the last digit: the threshold may be one of them
            logits = policy.pairs(document, spans).pairs[:, -1]
        policy.logit.fill_(logits.quantile(1 - share))
        graph = nx.empty_graph(spans)
        ends = [(spans[i], spans[j]) for i in range(len(spans)) for j in range(i)]
        graph.add_edges_from(e for e, x in zip(ends, logits, strict=True) if x > policy.logit)
        assert graph.edges
        found = resolve(policy, document).clusters
        assert set(map(frozenset, found)) == set(map(frozenset, nx.connected_components(graph)))


def test_the_threshold_is_the_best_on_dev_and_is_saved(cli, quick, sample_dev):
    flags = ["--policy", "MentionPair", "--learner", "Supervised", *quick]
    cli("train", "--out", "tuned", *flags)
    policy, dev = load_policy("tuned"), sample_dev[:2]
    best = evaluate(policy, dev).scores.conll
    others = []
    for logit in np.arange(-2, 3, 0.5):
        policy.logit.fill_(logit)
        others.append(evaluate(policy, dev).scores.conll)
    assert min(others) < best >= max(others)
    cli("train", "--out", "fixed", *flags, "--policy.threshold", "0.8")
    assert load_policy("fixed").threshold == pytest.approx(0.8)


@pytest.mark.parametrize(
    "syntax",
    [
        {},
        {"dependencies": ("2:nsubj", "0:root", "2:obj", "6:case", "6:nmod:poss", "2:obl")},
        {"parses": ("(S(NP*)", "(VP*", "(NP*)", "(PP*", "(NP*", "*))))")},
    ],
)
def test_grammatical_roles_from_whatever_columns_there_are(syntax):
    document = replace(parse_brackets("[Al]1 met [Bo]2 at [[his]1 house]3"), **syntax)
    roles = grammatical_roles(document, document.mentions)
    assert roles.role.tolist() == [SUBJECT, OBJECT, OBLIQUE, POSSESSOR]
    assert roles.clause[0] == roles.clause[1] and (roles.clause[0] >= 0) == bool(syntax)


def test_the_genre_reaches_the_scores(story):
    for policy in (FeedForwardRanker(), ClarkManning(PairNetwork(genres=True))):
        fit(policy, [replace(story, genre="news")], 2, 0.01)
        with evaluating(policy):
            news, other = (
                policy.prepare(replace(story, genre=genre), story.mentions).links.scores
                for genre in ("news", "talk")
            )
        assert not np.allclose(news, other)


def end_to_end(threshold, **arguments):
    policy = EndToEnd(LstmEncoder(word_size=16, size=32, dropout=0), dropout=0, **arguments)
    attach_detector(policy, PrunedSpans(threshold))
    return policy


def test_end_to_end_learns_mentions_and_links_from_tokens(story):
    policy = fit(end_to_end(0.5, per_token=0.6), [story], 120, 0.005)
    assert resolve(policy, story, policy.detector) == story


def test_pruning_keeps_its_share_of_spans_and_none_that_cross(sample_dev):
    document = sample_dev[0]
    kept = end_to_end(0, per_token=0.5, max_width=4).eval().prune(document)
    assert len(kept) == -(-len(document.tokens) // 2)
    assert max(end - start for start, end in kept) in (2, 3, 4)
    assert not any(a.start < b.start < a.end < b.end for a, b in combinations(sorted(kept), 2))


def test_a_pair_scores_two_mention_scores_and_an_antecedent_score(story):
    policy = end_to_end(0).eval()
    torch.nn.init.zeros_(policy.antecedent_score.score.weight)
    torch.nn.init.constant_(policy.antecedent_score.score.bias, 3)
    kept = policy.prune(story)
    spans = tuple(sorted(kept))
    for i, j, score in policy.prepare(story, spans).links:
        assert score == pytest.approx(kept[spans[i]] + kept[spans[j]] + 3, abs=0.01)


def test_a_span_attends_to_its_own_words(story):
    policy = end_to_end(0).eval()
    tokens, (start, end) = policy.read(story).outputs[policy], Span(2, 5)
    head = tokens.attention[start:end, 0].softmax(0) @ tokens.head[start:end]
    plain = (tokens.first[start] + tokens.last[end - 1] + head).relu()
    fast = policy._span_vectors(tokens, np.array([[0, 1], [start, end]]))[1]
    torch.testing.assert_close(fast, plain, atol=1e-4, rtol=1e-4)


def test_its_encoder_works_under_the_agent():
    assert check_policy(ClarkManning(PairNetwork(LstmEncoder()))) is None


def test_pruned_spans_are_for_end_to_end_alone():
    with pytest.raises(InputError, match="is for EndToEnd"):
        attach_detector(LinearRanker(), PrunedSpans())
