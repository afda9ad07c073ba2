"""The plug-ins of the first release's manual and examples. `plugins/` is never rewritten."""

import json
import sys
from importlib import import_module
from pathlib import Path

import gymnasium as gym
import pytest
import torch

from clustercoref.agents import (
    ClarkManning,
    MentionRanker,
    PairNetwork,
    check_policy,
    evaluating,
    play,
    score_matrix,
)
from clustercoref.envs import Episode
from clustercoref.experiments import load_policy

PLUGINS = Path(__file__).parent / "plugins"


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.syspath_prepend(PLUGINS)
    yield
    for file in PLUGINS.glob("*.py"):
        sys.modules.pop(file.stem, None)


def conll(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "--json").out)["conll"]


def test_the_policies_keep_the_contract():
    assert check_policy(import_module("manual_policy").BestPair(PairNetwork())) is None
    assert check_policy(import_module("released_trainable_policy").Pooled(PairNetwork())) is None


def test_the_rule_plays_as_string_match(cli):
    rule = conll(cli, "--model", "released_rule_policy.SameWords", "--data", "sample")
    assert rule == conll(cli, "--model", "string-match", "--data", "sample")


@pytest.mark.parametrize(
    "flags",
    [
        "--policy manual_policy.BestPair --learner manual_learner.ExpectedReward",
        "--policy manual_policy.BestPair --learner PPO",
        "--policy released_trainable_policy.Pooled --learner Reinforce",
        "--policy released_trainable_policy.Pooled --learner RewardRescaling",
        "--policy released_trainable_policy.Pooled --reward released_own_reward.PairF",
        "--policy.pooling released_trainable_policy.SoftMaximum",
        "--learner manual_learner.ExpectedReward",
    ],
)
def test_they_train_and_load(cli, quick, flags):
    cli("train", *quick, *flags.split(), "--out", "short", "--epochs", 1)
    cli("train", *quick, *flags.split(), "--out", "long")
    short, long = (load_policy(name, weights="last").pairs for name in ("short", "long"))
    assert not short.pair_vector.weight.equal(long.pair_vector.weight)
    history = json.loads(Path("long/history.json").read_text())
    assert conll(cli, "--model", "long", "--weights", "last") == history[-1]["dev"]["conll"]


@pytest.mark.parametrize("kind", [ClarkManning, MentionRanker])
def test_a_built_in_policy_can_be_stepped_by_hand(story, kind):
    policy = kind(max_candidates=4)
    with evaluating(policy):
        played = play(policy, story)
        links = policy.prepare(story.without_clusters(), story.mentions)
        episode = Episode(story, story.mentions, links, max_candidates=4)
        for step, row in zip(played.steps, policy.episode_scores(played.states), strict=True):
            scores = policy.action_scores(episode.state).tolist()
            assert scores == pytest.approx(step.scores, abs=0.01)
            assert row.tolist() == pytest.approx(step.scores, abs=0.01)
            episode.step(step.action)


def test_a_learner_can_prepare_again_after_a_step(story):
    agent = ClarkManning().eval()
    played, optimiser, losses = play(agent, story), torch.optim.SGD(agent.parameters(), 0.01), []
    for _ in range(3):
        loss = -score_matrix(agent, played.states).log_softmax(1)[:, 0].mean()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        agent.prepare(story.without_clusters(), story.mentions)
    assert losses[0] > losses[1] > losses[2]


def test_a_subclass_can_build_on_the_agents_own_steps(story):
    class Eager(ClarkManning):
        def action_scores(self, state):
            assert len(self.vectors.alone) == len(state.mentions)
            scores = super().action_scores(state)
            return torch.cat([scores[:1] - 1000, scores[1:]])

    class Silent(ClarkManning):
        def merge_vectors(self, states):
            return 0 * super().merge_vectors(states)

    assert len(play(Eager(), story).document.clusters) == 1
    assert not any(step.scores[1:].any() for step in play(Silent(), story).steps)


def test_an_agent_gives_the_environment_its_links_and_features(story):
    agent = ClarkManning().eval()
    made = {"data": [story], "links": agent.prepare, "features": agent.features}
    env = gym.make("clustercoref.envs:ClusterMerge-v0", **made).unwrapped
    rows = env.reset(seed=0)[0]["features"]
    wanted = agent.action_scores(env.state)[1].item()
    assert rows[1] @ agent.u.detach().numpy() == pytest.approx(wanted, abs=0.01)
