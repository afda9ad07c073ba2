"""Kernels check no index, so whatever a user hands over is refused or plays by the rules."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from clustercoref import InputError, parse_brackets
from clustercoref.envs import ClusterMergeBatchEnv, ClusterMergeEnv, Episode, Links, Prepared
from clustercoref.envs.core.agendas import AGENDAS, Script
from clustercoref.features.mentions import mention_traits
from clustercoref.features.pairs import pair_features

TEXT = parse_brackets("[Ann]1 met [Bob]2 . [She]1 thanked [him]2 , and [Ann]1 left .")
INDEX = st.integers(0, 4)
ODD = st.sampled_from([-1, 5, 2**40, 2**63, 2**70, 1.0, 1.9, np.nan, np.inf, "1", None, True])
NUMBER = st.one_of(INDEX, INDEX, INDEX, ODD)
COLUMN = st.lists(NUMBER, max_size=4) | st.lists(st.lists(INDEX, max_size=2), max_size=2) | NUMBER
TRIPLES = st.lists(st.tuples(INDEX, INDEX, st.floats(allow_nan=False)), max_size=30)


def play_out(episode, links):
    """Every offer is one of the links, between two clusters, and they stay a partition."""
    for step in range(100):
        state = episode.state
        assert sorted(sum(state.clusters, ())) == list(range(len(state.mentions)))
        assert {link[:2] for link in state.links} <= {(i, j) for i, j, *_ in links}
        assert all(one != other for one, other in state.candidates)
        assert np.isfinite(state.observation["features"]).all()
        assert np.abs(episode.action_rewards()).max() <= 1
        if episode.done:
            return
        episode.step(step % (1 + len(state.links)))
    pytest.fail("the episode does not end")


@settings(max_examples=300)
@given(COLUMN, COLUMN, COLUMN, st.sampled_from(AGENDAS))
def test_columns_of_links(anaphors, antecedents, scores, agenda):
    try:
        episode = Episode(TEXT, links=Links(anaphors, antecedents, scores), agenda=agenda)
    except InputError:
        return
    play_out(episode, list(zip(anaphors, antecedents, scores, strict=True)))


@given(TRIPLES, st.sampled_from(AGENDAS), st.integers(1, 4), st.permutations(TEXT.mentions))
def test_links_that_repeat_or_point_forward_or_to_themselves(links, agenda, width, mentions):
    play_out(
        Episode(TEXT, mentions, links, agenda=agenda, max_candidates=width, reward="conll"), links
    )


@given(st.lists(st.lists(st.tuples(NUMBER, INDEX), min_size=1, max_size=3), max_size=8))
def test_scripts(steps):
    with suppress(InputError):
        play_out(Episode(TEXT, agenda=Script(steps)), [link for step in steps for link in step])


@given(st.lists(st.tuples(NUMBER, NUMBER) | COLUMN, max_size=3))
def test_mentions(mentions):
    with suppress(InputError):
        episode = Episode(TEXT, mentions)
        assert sorted(episode.state.mentions) == sorted(map(tuple, mentions))
        play_out(episode, [(1, 0), (2, 0), (2, 1)])


@settings(max_examples=200)
@given(COLUMN)
def test_rows_and_actions(numbers):
    games = Episode(TEXT).state.offers.fork().select([0, 0, 0])
    for choose in (games.offers.__getitem__, lambda rows: games.select(rows).offers):
        with suppress(InputError):
            offers = choose(numbers)
            assert offers.cluster_features.shape == (len(offers), offers.width, 32)
            assert offers.fork().offers.counts.tolist() == [1] * len(offers)
    try:
        games.step(numbers)
    except InputError:
        numbers = [0, 0, 0]
    assert [5 - len(state.clusters) for state in games.offers.states()] == numbers


@pytest.mark.parametrize("make", [ClusterMergeEnv, ClusterMergeBatchEnv])
def test_links_are_checked_when_they_are_used_and_then_kept_apart(make):
    with pytest.raises(InputError, match=r"shapes are \(4,\), \(1,\) and \(4,\)"):
        Links(np.arange(1, 5), [0], np.ones(4))
    env, links = make(data=[TEXT]), Links([1, 2], [0, 0], [1, 1])
    env.reset(options={"links": links})
    links.anaphors[1], links.antecedents = 10**9, links.antecedents[:1]
    seen, *_ = env.step([0] if make is ClusterMergeBatchEnv else 0)
    assert seen["action_mask"].sum() == 2
    for given_as in (links, Prepared(links)):
        with pytest.raises(InputError, match="each link needs"):
            env.reset(options={"links": given_as})


@pytest.mark.parametrize("ends", [([1, 2], [0]), ([5], [0]), ([1], [-1]), ([[1]], [[0]])])
def test_pairs_that_get_features(ends):
    with pytest.raises(InputError, match="two of the 5 mentions"):
        pair_features(mention_traits(TEXT, TEXT.mentions), *map(np.array, ends))


@pytest.mark.parametrize("action", [1.9, "1", None, np.nan, [1, 1]])
def test_an_action_is_a_whole_number(action):
    single, batch = ClusterMergeEnv([TEXT]), ClusterMergeBatchEnv(1, [TEXT])
    for step, wrong in (
        (single.step, action),
        (Episode(TEXT).step, action),
        (batch.step, [action]),
    ):
        with pytest.raises(InputError, match="whole number"):
            step(wrong)
    assert single.step(np.uint8(1))[1] == batch.step([1.0])[1] < 0
