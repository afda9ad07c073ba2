import copy
import os
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from clustercoref import InputError, parse_brackets
from clustercoref.agents import ClarkManning
from clustercoref.envs import ClusterMergeEnv, Prepared, batched
from clustercoref.envs.core.agendas import AGENDAS
from clustercoref.envs.sb3 import MergeVecEnv
from clustercoref.metrics.definitions import METRICS

GAMES = 5


@pytest.fixture
def data(sample_dev, story):
    return [*sample_dev[:2], story, parse_brackets("#document one\n[Ann]1 left .")]


def batch(**arguments):
    return gym.make_vec("clustercoref.envs:ClusterMergeBatch-v0", GAMES, **arguments)


def assert_plays_as_sync(threads=1, mode=AutoresetMode.NEXT_STEP, options=None, **arguments):
    ours = batch(threads=threads, autoreset_mode=mode, **arguments)
    makers = [lambda: ClusterMergeEnv(**arguments)] * GAMES
    theirs = gym.vector.SyncVectorEnv(makers, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] == mode
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    results, ends = [env.reset(seed=3, options=options) for env in (ours, theirs)], 0
    for actions in np.random.default_rng(0).integers(4, size=(45, GAMES)):
        (seen, *figures, infos), (wanted, *their_figures, their_infos) = results
        np.testing.assert_allclose(
            seen["features"], wanted["features"], atol=0.02 * ("links" in arguments)
        )
        np.testing.assert_equal(seen["action_mask"], wanted["action_mask"])
        np.testing.assert_allclose(figures, their_figures, atol=1e-12)
        np.testing.assert_allclose(ours.action_rewards(), theirs.call("action_rewards"), atol=1e-12)
        assert [ours.documents[i].id for i in infos["document"]] == list(their_infos["document"])
        for key in ("score", "action_mask", "masked_action", "_final_obs"):
            np.testing.assert_equal(infos.get(key), their_infos.get(key))
        if figures and (ended := figures[1]).any():
            ends += 1
            if mode == AutoresetMode.DISABLED:
                for env in (ours, theirs):
                    _, infos = env.reset(options={"reset_mask": ended})
                    assert infos["_score"].tolist() == ended.tolist()
        results = [env.step(actions) for env in (ours, theirs)]
    assert ends > 1


@pytest.mark.parametrize("agenda", AGENDAS)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_game_plays_as_in_gymnasiums_own_vector(data, agenda, mode):
    assert_plays_as_sync(mode=mode, data=data, agenda=agenda, reward="conll", max_candidates=3)


def test_with_threads_and_parts_in_python(data):
    def sizes(state):
        return [[0, 0], *([len(a), len(b)] for a, b in state.candidates)]

    assert_plays_as_sync(threads=2, data=data, reward=METRICS["lea"], features=sizes)


def test_with_batched_features_of_ones_own(data):
    @batched
    def link_scores(offers):
        return np.pad(offers.link_scores, ((0, 0), (1, 0)))[..., None]

    assert_plays_as_sync(data=data, features=link_scores, max_candidates=100)


@pytest.mark.parametrize("threads", [1, 3])
def test_with_an_agents_links_and_features(data, threads):
    agent = ClarkManning().eval()
    assert_plays_as_sync(threads, data=data, links=agent.prepare, features=agent.features)


def test_with_options(data, sample_dev):
    assert_plays_as_sync(data=data, options={"document": "story"})
    assert_plays_as_sync(data=data, options={"document": sample_dev[3]})
    assert_plays_as_sync(data=data[:3], options={"links": [(1, 0, 0), (2, 0, 0)]})


def test_options_that_can_be_read_once_reach_every_document(data):
    games = batch(data=data[:3])
    seen, infos = games.reset(seed=0, options={"links": iter([(1, 0, 0)])})
    assert len(set(infos["document"])) > 1 and seen["action_mask"][:, 1].all()


def prepare(text, mentions):
    return Prepared(None, np.array([len(text.tokens)]), np.concatenate)


@batched
def lengths(offers):
    return (offers.encoded[offers.documents, None] * offers.action_mask)[..., None]


@pytest.mark.parametrize("options", [None, {"links": [(1, 0, 0)]}, {"mentions": [(2, 3), (0, 1)]}])
def test_the_encoding_that_comes_with_the_links_reaches_the_features(data, options):
    settings = {"data": data[:3], "links": prepare, "features": lengths}
    assert_plays_as_sync(options=options, **settings)
    games = batch(**settings)
    seen, infos = games.reset(seed=0, options=options)
    wanted = [len(games.documents[i].tokens) for i in infos["document"]]
    assert seen["features"][:, 0, 0].tolist() == wanted


def test_encodings_that_cannot_be_joined_are_refused(data):
    with pytest.raises(InputError, match="`join`"):
        batch(data=data, links=lambda *text: prepare(*text)._replace(join=None), features=lengths)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("settings", [{}, {"threads": 2, "links": prepare, "features": lengths}])
def test_a_copy_plays_on_as_the_original_does(data, duplicate, settings):
    games, ends = batch(data=data, **settings), 0
    games.reset(seed=0)
    games.step([1] * GAMES)
    twin = duplicate(games)
    for actions in np.random.default_rng(0).integers(3, size=(60, GAMES)):
        np.testing.assert_equal(result := twin.step(actions), games.step(actions))
        ends += result[2].sum()
    assert ends > GAMES


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("agenda", ["left-to-right", "best-first"])
def test_a_state_stays_as_it_was_when_its_game_begins_anew(data, mode, agenda):
    kept = []

    def described(state):
        later = state.after(min(len(state.links), 1))
        features = state.cluster_features.tolist(), state.link_features.tolist()
        return state.document.id, state.clusters, state.candidates, later.candidates, features

    def keeping(state):
        offers = state.offers  # a slice of it is a new object, which has cached nothing
        kept.append((offers[:].states()[0], described(offers[:].states()[0])))
        return [[0]] * (1 + len(state.links))

    games = batch(data=data[2:], features=keeping, autoreset_mode=mode, agenda=agenda)
    games.reset(seed=0)
    steps = np.random.default_rng(0).integers(3, size=(30, GAMES))
    assert sum(games.step(actions)[2].sum() for actions in steps) > 2 * GAMES
    games.reset()
    assert all(described(state) == then for state, then in kept)


def test_numpy_seeds_are_seeds(data):
    games, single = batch(data=data), ClusterMergeEnv(data)
    wanted = games.reset(seed=3)
    for seed in (np.int64(3), np.arange(3, 3 + GAMES)):
        games.reset(seed=0)
        np.testing.assert_equal(games.reset(seed=seed), wanted)
        assert games.np_random_seed == 3
    np.testing.assert_equal(single.reset(seed=np.int32(3)), single.reset(seed=3))


def test_under_gymnasiums_wrappers(data):
    wrappers = gym.wrappers.vector
    games = wrappers.RecordEpisodeStatistics(batch(data=data[2:3]))
    games = wrappers.NumpyToTorch(wrappers.NormalizeReward(games))
    seen, infos = games.reset(seed=0)
    first = infos["score"]
    for _ in range(9):
        best = torch.as_tensor(games.unwrapped.action_rewards()).argmax(1)
        seen, _, ended, _, infos = games.step(best)
    assert ended.all() and seen["features"].shape == (GAMES, 33, 85)
    assert (first + infos["episode"]["r"]).tolist() == pytest.approx([1] * GAMES)


@pytest.mark.parametrize("actions", [[0], [0, 0, 0, 0, 33], [0, 0, -1, 0, 0]])
def test_actions_outside_the_space_are_refused(actions):
    games = batch()
    games.reset(seed=0)
    with pytest.raises(InputError, match=r"outside|5 in all"):
        games.step(actions)


def test_the_vector_for_stable_baselines_plays_as_its_own_vector(data):
    ours = MergeVecEnv(num_envs=GAMES, data=data, threads=2)
    theirs = DummyVecEnv([lambda: Monitor(ClusterMergeEnv(data))] * GAMES)
    ours.seed(1), theirs.seed(1)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    for actions in np.random.default_rng(0).integers(3, size=(30, GAMES)):
        (seen, *rest, infos), (wanted, *their_rest, their_infos) = (
            ours.step(actions),
            theirs.step(actions),
        )
        assert not any(info.pop("TimeLimit.truncated") for info in their_infos)
        for info, other, ended in zip(infos, their_infos, rest[1], strict=True):
            if ended:
                episode, monitored = info.pop("episode"), other.pop("episode")
                assert episode | {"t": 0} == pytest.approx(monitored | {"t": 0}, abs=1e-6)
        np.testing.assert_equal((seen, rest, infos), (dict(wanted), their_rest, their_infos))
        np.testing.assert_equal(ours.env_method("action_masks"), theirs.env_method("action_masks"))


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    """A file stands where each of the cache's folders would go, which stops even root."""
    (tmp_path / "__pycache__").touch()
    program = "from clustercoref.compiled import kernel\nassert kernel(lambda x: x + 1)(1) == 2"
    (tmp_path / "program.py").write_text(program)
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "__pycache__"))
    subprocess.run(
        [sys.executable, "program.py"], cwd=tmp_path, env=os.environ | blocked, check=True
    )
