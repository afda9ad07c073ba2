import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from clustercoref import InputError
from clustercoref.agents import GymPolicy, play
from clustercoref.envs import ClusterMergeEnv, Prepared
from clustercoref.envs.sb3 import MergeVecEnv

ID = "clustercoref.envs:ClusterMerge-v0"
MAKERS = [
    lambda **settings: gym.make(ID, **settings),
    lambda **settings: gym.make_vec(ID, 2, "sync", **settings),
    lambda **settings: gym.wrappers.vector.NormalizeReward(
        gym.make_vec("clustercoref.envs:ClusterMergeBatch-v0", 2, **settings)
    ),
    lambda **settings: VecMonitor(MergeVecEnv(2, **settings)),
    lambda **settings: DummyVecEnv([lambda: gym.make(ID, **settings)]),
]


def links(text, mentions):
    pairs = [(i, j, i * j % 7) for i in range(len(mentions)) for j in range(i)]
    return Prepared(pairs, encoded=len(text.tokens))


def features(state):
    return [[state.offers.encoded, 0], *(link[:2] for link in state.links)]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("act", [lambda seen: 2, lambda seen: np.array([0.5, 0, 1, 0])])
def test_it_plays_as_the_model_does_in_its_environment(story, make, act):
    settings = {"agenda": "best-first", "max_candidates": 3, "links_per_mention": 2}
    settings |= {"data": [story], "links": links, "features": features}
    env, seen = ClusterMergeEnv(**settings), []
    played = play(GymPolicy(lambda o: seen.append(o) or act(o), make(**settings)), story)
    for observation in seen:
        np.testing.assert_equal(observation, env.state.observation)
        env.step(2)
    assert played.episode.state.clusters == env.state.clusters and not env.state.links


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gym.wrappers.FlattenObservation(gym.make(ID)), "FlattenObservation changes"),
        (lambda: VecNormalize(MergeVecEnv(), norm_obs_keys=["features"]), "VecNormalize changes"),
        (lambda: "best-first", "no ClusterMerge environment in this str"),
    ],
)
def test_an_environment_that_it_cannot_follow_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        GymPolicy(lambda seen: 0, make())


@pytest.mark.parametrize(
    ("answer", "message"),
    [(-1, "outside"), (4, "outside"), (1.9, "whole number"), (np.ones(33), "gave 33 numbers")],
)
def test_an_answer_outside_the_action_space_is_refused(story, answer, message):
    policy = GymPolicy(lambda seen: answer, ClusterMergeEnv([story], max_candidates=3))
    with pytest.raises(InputError, match=message):
        play(policy, story)
