"""Drop, true scores, given partitions and what search needs."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings, strategies as st

from clustercoref import Document, InputError, parse_brackets
from clustercoref.envs import SURFACE_FEATURE_NAMES, ClusterMergeEnv, Episode, Games
from clustercoref.metrics import score_clusters
from clustercoref.metrics.definitions import METRICS, TITLES

TEXT = parse_brackets("[Ann]1 met [Bob]2 there .\nIt rained and [she]1 left [him]2 .")
SPANS = [(0, 1), (2, 3), (3, 4), (5, 6), (8, 9), (10, 11)]  # the third and fourth are spurious


def numbered(entities):
    clusters = [[(i, i + 1) for i, e in enumerate(entities) if e == k] for k in set(entities) - {0}]
    return Document("d", ["w"] * len(entities), clusters=clusters)


def offered(episode):
    return np.flatnonzero(episode.state.offers.action_mask[0]).tolist()


def noisy(document):
    return [*document.mentions[1:], *((i, i + 1) for i in range(0, len(document.tokens), 5))]


@pytest.mark.parametrize("singletons", ["keep", "drop"])
@pytest.mark.parametrize("metric", TITLES)
@settings(max_examples=25)
@given(size=st.integers(0, 20), entities=st.integers(1, 8), seed=st.integers(0, 10**6))
def test_every_reward_is_the_change_in_the_true_score(metric, singletons, size, entities, seed):
    random = np.random.default_rng(seed)
    document = numbered([1, *random.integers(entities + 1, size=size).tolist()])
    spans = [(i, i + 1) for i in range(size + 1) if random.random() > 0.1]
    pairs = [(i, j) for i in range(len(spans)) for j in range(i) if random.random() < 0.6]
    episode = Episode(
        document,
        spans,
        [(i, j, random.random()) for i, j in pairs],
        reward=METRICS.get(metric, metric) if seed % 3 == 0 else metric,
        singletons=singletons,
        agenda=["left-to-right", "easy-first"][seed % 2],
        max_candidates=2,
        drop=True,
        clusters=[random.permutation(len(spans))[:3]] if spans and seed % 5 == 0 else None,
    )

    def score(clusters):
        response = [[spans[i] for i in cluster] for cluster in clusters]
        return score_clusters(document.clusters, response, singletons).f1(metric)

    seen = []
    while not episode.done:
        state, now = episode.state, set(episode.state.clusters)
        after = dict.fromkeys(range(4), now)
        after |= {k: now - {a, b} | {a + b} for k, (a, b) in enumerate(state.candidates, 1)}
        after[3] = now - {(state.current,)}
        assert (state.drop_action == 3) == ((state.current,) in now)
        assert {cluster for pair in state.candidates for cluster in pair} <= now
        wanted = [score(clusters) - score(now) for clusters in after.values()]
        assert episode.action_rewards() == pytest.approx(wanted, abs=1e-9)
        action = random.choice(offered(episode))
        assert episode.step(action) == pytest.approx(wanted[action], abs=1e-9)
        assert episode.score == episode.true_score == pytest.approx(score(after[action]), abs=1e-9)
        seen.append((state.offers, state.clusters, action, episode.state.clusters))
    assert sorted(offers.current[0] for offers, *_ in seen) == list(range(len(spans)))
    for offers, before, action, later in seen:
        [old] = offers.states()
        assert old.clusters == before and old.after(action).clusters == later


@pytest.mark.parametrize("agenda", ["left-to-right", "easy-first"])
@pytest.mark.parametrize("metric", ["ceafe", "ceafm", "conll"])
def test_the_best_play_merges_no_spurious_mention(metric, agenda):
    def ends(episode):
        if episode.done:
            yield round(episode.score, 9), episode.state.clusters
        for action in [] if episode.done else offered(episode):
            (twin := episode.clone()).step(action)
            yield from ends(twin)

    found = list(ends(Episode(TEXT, SPANS, reward=metric, agenda=agenda, drop=True)))
    assert len(found) > 500
    assert {clusters for score, clusters in found if score == max(found)[0]} == {((0, 4), (1, 5))}


def test_drop_is_the_last_action_of_the_environment():
    env = ClusterMergeEnv([TEXT], mentions=lambda _: SPANS, max_candidates=2, drop=True)
    check_env(env, skip_render_check=True)
    seen, _ = env.reset(options={"clusters": [[1, 5]]})
    assert seen["action_mask"].tolist() == [1, 0, 0, 1] == env.action_masks().tolist()
    assert seen["features"][3, SURFACE_FEATURE_NAMES.index("anaphor_has_name")] == 1
    seen, *_ = env.step(0)
    assert seen["action_mask"].tolist() == [1, 1, 0, 0] and not seen["features"][3].any()
    _, reward, _, _, info = env.step(3)
    assert info["masked_action"] and reward == 0
    assert env.action_rewards()[3] == env.step(3)[1] > 0
    assert env.state.clusters == ((0,), (1, 5), (3,), (4,))
    with pytest.raises(InputError, match="best-first"):
        ClusterMergeEnv(agenda="best-first", drop=True)


@pytest.mark.parametrize("drop", [False, True])
@pytest.mark.parametrize("features", ["default", None, lambda s: [[1]] * (1 + len(s.links))])
def test_a_batch_plays_as_single_games_and_shows_true_scores(sample_dev, drop, features):
    rules = {"data": sample_dev[:2], "mentions": noisy, "max_candidates": 3, "drop": drop}
    rules |= {} if features == "default" else {"features": features}
    batch = gym.make_vec("ClusterMergeBatch-v0", 3, threads=2, **rules)
    singles = gym.make_vec("ClusterMerge-v0", 3, "sync", **rules)
    _, before = batch.reset(seed=0)
    singles.reset(seed=0)
    random, ended = np.random.default_rng(0), np.zeros(3, bool)
    for _ in range(120):
        actions, over = random.integers(4 + drop, size=3), ended
        seen, rewards, ended, _, infos = batch.step(actions)
        theirs = singles.step(actions)
        np.testing.assert_equal((seen, rewards, ended), theirs[:3])
        assert seen in batch.observation_space
        np.testing.assert_equal(infos["score"], theirs[4]["score"])
        changes = infos["shaped_score"] - before["shaped_score"]
        assert rewards[~over] == pytest.approx(changes[~over])
        state, gold = singles.envs[0].unwrapped.state, sample_dev[infos["document"][0]].clusters
        clusters = [[state.mentions[i] for i in cluster] for cluster in state.clusters]
        assert infos["score"][0] == pytest.approx(score_clusters(gold, clusters).f1("b3"))
        before = infos
    assert (infos["score"] == infos["shaped_score"]).all() == drop


def test_an_observation_without_features_has_the_links():
    env = ClusterMergeEnv([TEXT], features=None, max_candidates=5)
    check_env(env, skip_render_check=True)
    env.reset(options={"links": [(2, 0, 1), (2, 1, 0)]})
    assert {name: rows.tolist() for name, rows in env.state.observation.items()} == {
        "anaphors": [2, 2, -1, -1, -1],
        "antecedents": [0, 1, -1, -1, -1],
        "action_mask": [1, 1, 1, 0, 0, 0],
    }


@pytest.mark.parametrize("agenda", ["left-to-right", "easy-first", "best-first"])
def test_a_game_starts_from_a_partition(agenda):
    options = {"mentions": TEXT.mentions[::-1], "clusters": [[3, 1], [0], [2]]}
    env = ClusterMergeEnv([TEXT], agenda=agenda)
    batch = gym.make_vec("ClusterMergeBatch-v0", 2, data=[TEXT], agenda=agenda)
    _, info = env.reset(options=options)
    assert env.state.clusters == ((0, 2), (1,), (3,))
    assert info["score"] == pytest.approx(6 / 7)
    assert batch.reset(options=options)[1]["score"].tolist() == [info["score"]] * 2
    while env.state.links:
        info = env.step(env.action_rewards().argmax())[4]
    assert info["score"] == pytest.approx(1)


@pytest.mark.parametrize(
    "clusters", [[[0, 4]], [[-1, 0]], [[0, 0]], [[0, 1], [1, 2]], [[]], [0, 1], [[0.5]], "ab", 3]
)
def test_a_bad_partition_is_refused(clusters):
    with pytest.raises(InputError, match=r"cluster|index"):
        Episode(TEXT, clusters=clusters)
    with pytest.raises(InputError, match=r"cluster|index"):
        gym.make_vec("ClusterMergeBatch-v0", 2, data=[TEXT]).reset(options={"clusters": clusters})


def test_games_from_different_nodes_play_as_one_batch():
    root = Episode(TEXT, SPANS, drop=True).state
    nodes = [root.after(33).after(0), root, root.after(0).after(1).after(33)]
    games = Games.join(node.offers.fork() for node in nodes)
    for _ in range(3):
        games.step([0, 0, 0])
        nodes = [node.after(0) for node in nodes]
        for ours, node in zip(games.offers.states(), nodes, strict=True):
            assert ours.clusters == node.clusters
            np.testing.assert_equal(ours.observation, node.observation)
    assert games.done.tolist() == [False, False, True]
    with pytest.raises(InputError, match="same play"):
        Games.join([games, Episode(TEXT).state.offers.fork()])


def test_a_step_is_described():
    links = [(2, 0, 1), (2, 1, 0)]
    episode = Episode(TEXT, links=links, max_candidates=2, drop=True, clusters=[[1, 3]])
    assert episode.state.after(0).after(0).describe(context=1).splitlines() == [
        "Mention: and [she] left",
        "0: pass",
        "1: merge with [Ann] met",
        "2: merge with met [Bob] there | left [him] .",
        "3: drop, it is not a mention",
    ]
    with pytest.raises(InputError, match="context"):
        episode.state.describe(-1)
