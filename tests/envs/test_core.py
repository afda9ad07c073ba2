"""The compiled core against plain definitions."""

import gc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, strategies as st

from clustercoref import Document, InputError, parse_brackets
from clustercoref.envs import (
    CLUSTER_FEATURE_NAMES,
    LINK_FEATURE_NAMES,
    SURFACE_FEATURE_NAMES,
    Episode,
    Episodes,
)
from clustercoref.envs.core.agendas import AGENDAS, Script
from clustercoref.metrics import score_clusters
from clustercoref.metrics.definitions import METRICS, TITLES


def numbered(entities):
    clusters = [[(i, i + 1) for i, e in enumerate(entities) if e == k] for k in set(entities) - {0}]
    return Document("d", ["w"] * len(entities), clusters=clusters)


def random_play(episode, seed=0):
    random = np.random.default_rng(seed)
    while not episode.done:
        yield int(random.integers(1 + len(episode.state.links)))


@pytest.mark.parametrize("singletons", ["keep", "drop"])
@pytest.mark.parametrize("metric", TITLES)
@given(size=st.integers(1, 30), entities=st.integers(1, 12), seed=st.integers(0, 10**6))
def test_every_actions_reward_is_the_scorers(metric, singletons, size, entities, seed):
    """Entity 0 stands for spurious mentions, and a tenth of all mentions are missed."""
    random = np.random.default_rng(seed)
    labels = [1, *random.integers(entities + 1, size=size).tolist()]
    document, spans = (
        numbered(labels),
        [(i, i + 1) for i in range(size + 1) if random.random() > 0.1],
    )
    key = [*document.clusters, *([span] for span in spans if not labels[span[0]])]
    links = [(i, j, random.random()) for i in range(len(spans)) for j in range(i)]
    rules = {"agenda": AGENDAS[seed % 3], "max_candidates": 2, "links_per_mention": 2}
    episode = Episode(document, spans, links, reward=metric, singletons=singletons, **rules)

    def score(clusters):
        return score_clusters(key, [[spans[i] for i in c] for c in clusters], singletons).f1(metric)

    for action in random_play(episode, seed):
        now, before = episode.state.clusters, score(episode.state.clusters)
        after = [score([a + b, *(set(now) - {a, b})]) for a, b in episode.state.candidates]
        assert episode.score == pytest.approx(before, abs=1e-9)
        assert np.add(episode.action_rewards(), before) == pytest.approx([before, *after], abs=1e-9)
        episode.step(action)


@pytest.mark.parametrize("name", ["ceafe", "ceafm"])
def test_a_long_tangled_alignment_and_a_metric_in_python_agree(name):
    document = numbered(np.random.default_rng(0).integers(1, 40, size=400).tolist())
    compiled, plain = (Episode(document, reward=reward) for reward in (name, METRICS[name]))
    for step in range(399):
        action = min(step % 4 * 9, len(plain.state.links))
        if step % 20 == 0:  # trying them must leave no trace
            assert compiled.action_rewards() == pytest.approx(plain.action_rewards(), abs=1e-9)
        assert compiled.step(action) == pytest.approx(plain.clone().step(action), abs=1e-9)
        plain.step(action)
    assert compiled.done and plain.done


def test_features_go_by_name():
    document = parse_brackets("[Mr. Lowe]1 waved .\n[He]1 saw [Ann]2 and [Lowe]1 left .")
    links = [(1, 0, 0), (3, 0, 1), (3, 2, 0)]
    episode = Episode(document, links=links)
    episode.step(1)
    row = dict(zip(SURFACE_FEATURE_NAMES, episode.state.observation["features"][1], strict=True))
    assert {name for name in LINK_FEATURE_NAMES if row[name]} == {
        *("mentions_apart_at_least_2", "mentions_apart_at_least_3", "sentences_apart_at_least_1"),
        *("tokens_apart_at_least_1", "tokens_apart_at_least_2", "tokens_apart_at_least_4"),
        *("same_head", "same_first_name", "same_name"),
    }
    wanted = {
        "antecedent_log_size": np.log(3) / 2,
        "antecedent_pronoun_share": 0.5,
        "antecedent_is_gendered": 1,
        "anaphor_is_gendered": 0,
        "number_agrees": 2 * 2 / 3,
        "share_a_name": 1,
        "log_gap": np.log(3) / 3,
        "log_recency_rank": np.log(2),
    }
    assert wanted.keys() < set(CLUSTER_FEATURE_NAMES)
    assert {name: row[name] for name in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize("times", [1, 2])
def test_no_two_of_many_names_are_taken_for_the_same(times):
    names = ["Name0", *[f"Name{i}" for i in range(8300)] * times, "Name0"]
    document = Document("d", names, clusters=[[(i, i + 1)] for i in range(len(names))])
    others = [0, *range(2, 130), *range(8190, 8200)]
    links = [(len(names) - 1, j, -j) for j in others]
    features = Episode(document, links=links, max_candidates=200).state.cluster_features
    column = dict(zip(CLUSTER_FEATURE_NAMES, features.T.tolist(), strict=True))
    assert column["share_a_name"] == column["names_nest"] == [1] + [0] * (len(others) - 1)
    assert column["names_differ"] == [0] + [1] * (len(others) - 1)


@given(st.lists(st.sets(st.sampled_from("ABCDEFGH"), min_size=1, max_size=2), min_size=2))
def test_the_features_of_names_are_those_of_sets(names):
    names = [{f"{letter}xx" for letter in name} for name in names]
    ends = np.cumsum([0, *map(len, names)]).tolist()
    tokens = [word for name in names for word in sorted(name)]
    episode = Episode(Document("d", tokens), pairwise(ends), agenda="best-first")
    columns = [
        CLUSTER_FEATURE_NAMES.index(n) for n in ("share_a_name", "names_nest", "names_differ")
    ]
    for action in random_play(episode):
        for pair, row in zip(episode.state.candidates, episode.state.cluster_features, strict=True):
            a, b = (set().union(*(names[i] for i in cluster)) for cluster in pair)
            assert row[columns].tolist() == [bool(a & b), a <= b or b <= a, not a & b]
        episode.step(action)


@pytest.mark.parametrize("agenda", AGENDAS)
def test_an_old_state_reads_as_it_did_and_can_look_ahead(sample_dev, agenda):
    episode, states, seen, actions = (
        Episode(sample_dev[0], agenda=agenda, max_candidates=3),
        [],
        [],
        [],
    )
    for action in random_play(episode):
        states.append(replace(episode.state, _of=replace(episode.state.offers)))  # nothing cached
        seen.append((episode.state.clusters, episode.state.observation["features"]))
        actions.append(action)
        episode.step(action)
    for state, action, (clusters, rows), later in zip(
        states, actions, seen, states[1:], strict=False
    ):
        assert state.clusters == clusters
        np.testing.assert_equal(state.observation["features"], rows)
        assert state.after(action).candidates == later.candidates
        assert state.after(action).clusters == later.clusters


def test_nothing_that_a_policy_is_given_leads_to_the_gold(story):
    episode = Episode(story)
    episode.step(1)
    waiting, seen = [episode.state, episode.state.offers.fork()], {}
    while waiting:
        found = waiting.pop()
        if id(found) not in seen and not callable(found):
            seen[id(found)] = found
            waiting += gc.get_referents(found)
    documents = [found for found in seen.values() if isinstance(found, Document)]
    assert documents and not any(document.clusters for document in documents)
    holders = Episodes, type(episode._batch._scorer)
    assert not any(isinstance(found, holders) for found in seen.values())


def test_a_state_cannot_be_written_to(story):
    state = Episode(story).state
    offers = state.offers
    for array in (state.cluster_features, state.link_features, offers.anaphors, offers.counts):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_a_script_offers_what_it_says_for_longer_than_any_agenda(story):
    steps = [[(1, 0), (4, 2), (9, 3)], *[[(4, 0)]] * 30]
    episode = Episode(story, links=[], agenda=Script(steps), max_candidates=1)
    first = episode.state
    assert first.candidates == (((1,), (0,)), ((4,), (2,)), ((9,), (3,)))
    for action in (2, *[0] * 29, 1):
        episode.step(action)
    assert episode.done and episode.state.clusters[0] == (0, 2, 4)
    assert first.after(1).candidates == (((4,), (0, 1)),)


@pytest.mark.parametrize("actions", [[2], [-1], [0.5], [0, 0], "a"])
def test_an_action_that_is_not_on_offer_changes_nothing(story, actions):
    games = Episode(story).state.offers.fork()
    with pytest.raises(InputError):
        games.step(actions)
    assert games.offers.anaphors[0, 0] == 1
