import warnings
from itertools import product

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from clustercoref import InputError, Span, parse_brackets
from clustercoref.envs import ClusterMergeEnv
from clustercoref.envs.core.agendas import AGENDAS
from clustercoref.metrics import score_clusters
from clustercoref.metrics.definitions import TITLES

ID = "clustercoref.envs:ClusterMerge-v0"
every_agenda = pytest.mark.parametrize("agenda", AGENDAS)


def make(data="sample", **arguments):
    return gym.make(ID, data=data, **arguments).unwrapped


def random_steps(env, seed=0):
    """Yields each action before it is taken, until the episode ends."""
    random = np.random.default_rng(seed)
    while env.state.candidates:
        yield int(random.integers(1 + len(env.state.candidates)))


def spans(state):
    return [[state.mentions[i] for i in cluster] for cluster in state.clusters]


@every_agenda
def test_gymnasiums_checker_has_no_warning(agenda):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(agenda=agenda))


def test_it_runs_in_subprocesses():
    envs = gym.make_vec(
        ID, num_envs=2, vectorization_mode="async", vector_kwargs={"context": "spawn"}
    )
    envs.reset(seed=0)
    ends = sum(envs.step(np.array([1, 0]))[2].sum() for _ in range(100))
    envs.close()
    assert ends >= 2


@every_agenda
@pytest.mark.parametrize(("reward", "singletons"), list(product(TITLES, ["keep", "drop"])))
def test_rewards_add_up_to_the_change_in_score(sample_dev, agenda, reward, singletons):
    env = make(sample_dev[:1], agenda=agenda, reward=reward, singletons=singletons)
    _, info = env.reset()
    first, total = info["score"], 0
    for action in random_steps(env):
        promised = env.action_rewards()[action]
        _, earned, ended, truncated, info = env.step(action)
        assert earned == pytest.approx(promised, abs=1e-12)
        assert (ended, truncated) == (not env.state.candidates, False)
        total += earned
    final = score_clusters(sample_dev[0].clusters, spans(env.state), singletons).f1(reward)
    assert (first + total, info["score"]) == pytest.approx((final, final))


@pytest.mark.parametrize("text", ["It rained .", "[Ann]1 left ."])
@every_agenda
def test_fewer_than_two_mentions_is_one_pass(text, agenda):
    env = make([parse_brackets(text)], agenda=agenda)
    observation, _ = env.reset()
    assert observation["action_mask"].sum() == 1
    assert env.step(0)[1:3] == (0, True)


@every_agenda
def test_gold_changes_no_observation_or_state(story, agenda):
    other = story.with_clusters([story.mentions[::2], story.mentions[1::2]])
    one, two = (make([document], agenda=agenda) for document in (story, other))
    rewards_differ = False
    for action in random_steps(one):
        assert one.state.document.clusters == ()
        for field in ("document", "mentions", "clusters", "candidates", "links"):
            assert getattr(one.state, field) == getattr(two.state, field)
        (seen, reward, *_), (seen_too, other_reward, *_) = one.step(action), two.step(action)
        np.testing.assert_equal(seen, seen_too)
        rewards_differ |= reward != other_reward
    assert rewards_differ


@every_agenda
def test_a_clone_and_an_old_state_are_independent(story, agenda):
    env = make([story], agenda=agenda, max_candidates=2)
    env.step(1)
    old, twin, untouched = env.state, env.clone(), make([story], agenda=agenda, max_candidates=2)
    untouched.step(1)
    for action in random_steps(twin, seed=1):
        twin.step(action)
    for action in random_steps(env):
        np.testing.assert_equal(env.step(action), untouched.step(action))
    assert len(old.clusters) == len(story.mentions) - 1


def test_a_masked_action_is_a_flagged_pass(story):
    env = make([story])
    assert env.action_masks().tolist() == [1, 1] + [0] * 31
    _, reward, _, _, info = env.step(32)
    assert (reward, info["masked_action"], len(env.state.clusters)) == (0, True, 10)


def test_a_spurious_mention_costs_to_merge_and_a_missed_one_costs_recall():
    document = parse_brackets("[Ann]1 saw it and [she]1 hid [herself]1")
    env = make([document], mentions=lambda text: [(0, 1), (2, 3), (4, 5)])
    assert env.action_rewards()[1] < 0
    env.step(0)
    info = env.step(int(env.action_rewards().argmax()))[-1]
    assert spans(env.state) == [[Span(0, 1), Span(4, 5)], [Span(2, 3)]]
    recall = (2 * 2 / 3 + 1) / 4
    assert info["shaped_score"] == pytest.approx(2 * recall / (1 + recall))
    assert info["score"] == pytest.approx(8 / 15)  # recall is 4 / 9, and precision 2 / 3


def test_without_gold_every_reward_is_zero(story):
    env = make([story.without_clusters()], mentions=lambda text: story.mentions)
    assert {env.step(action)[1] for action in random_steps(env)} == {0}


@pytest.mark.parametrize(
    ("agenda", "offers"),
    [
        ("left-to-right", [[(1, 0)], [(2, 1), (2, 0)], [(3, 2)]]),
        ("easy-first", [[(3, 2)], [(2, 1), (2, 0)], [(1, 0)]]),
        ("best-first", [[(3, 2), (2, 1)], [(2, 0), (1, 0)]]),
    ],
)
def test_what_each_agenda_offers_to_a_player_who_passes(agenda, offers):
    env = make([parse_brackets("[a]1 [b]2 [c]3 [d]4")], agenda=agenda, max_candidates=2)
    env.reset(options={"links": [(1, 0, 0.1), (2, 0, 0.2), (2, 1, 0.3), (3, 2, 0.4)]})
    seen = []
    while env.state.candidates:
        seen.append([link[:2] for link in env.state.links])
        env.step(0)
    assert seen == offers


def test_own_features_and_a_chosen_document(sample_dev):
    env = make(sample_dev, features=lambda state: [[7.0]] * (1 + len(state.candidates)))
    observation, info = env.reset(options={"document": sample_dev[3].id})
    assert info["document"] == sample_dev[3].id
    assert observation["features"][:, 0].tolist() == (7 * observation["action_mask"]).tolist()


def test_it_renders_as_text():
    env = make([parse_brackets("[Ann]1 lost [[her]1 \x1bkeys]2")], render_mode="ansi")
    assert env.render().startswith("[Ann]1 lost [[her]3 \\x1bkeys]2\n\n0: pass\n1: [her")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agenda": "easy_first"}, "did you mean 'easy-first'"),
        ({"reward": "b4"}, "did you mean 'b3'"),
        ({"max_candidates": 0}, "at least 1"),
        ({"mentions": lambda text: [(0, 10**6)]}, "outside its"),
        ({"features": lambda state: [[1.0]]}, "features must give 2 rows"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        make(**arguments)


def test_an_unknown_render_mode_is_refused():
    with pytest.raises(InputError, match="unknown render mode"):
        ClusterMergeEnv(render_mode="human")
