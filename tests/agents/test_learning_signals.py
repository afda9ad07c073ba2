"""What each learner learns from, on numbers worked out by hand."""

from math import log

import numpy as np
import pytest
import torch
from torch import nn

from clustercoref import InputError, parse_brackets
from clustercoref.agents import (
    PPO,
    BatchPolicy,
    ClarkManning,
    GroupPolicyGradient,
    LearnedDetector,
    LearningToSearch,
    Lesson,
    Reinforce,
    rescore,
)
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.core.oracle import Oracle, oracle_scores
from clustercoref.agents.learners import ppo, reinforce
from clustercoref.agents.learners.group import group_advantages
from clustercoref.agents.learners.search import action_costs
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.envs import Episode, Episodes, surface_features
from clustercoref.experiments import load_config, train

PAIR = parse_brackets("[Ann]1 saw [herself]1")  # one step; B³ rises from 2/3 to 1


def lesson(document, seed=0):
    return Lesson(document, 0, np.random.default_rng(seed))


class Coin(BatchPolicy, nn.Module):
    def __init__(self):
        super().__init__()
        self.logit = nn.Parameter(torch.zeros(()))

    def scores(self, encoded, offers):
        return self.logit * (torch.arange(1 + offers.width) > 0).expand(len(offers), -1)


def gradient(learner, seed):
    policy = Coin()
    update = next(learner.updates(policy, lesson(PAIR, seed)))
    return torch.autograd.grad(update.loss, policy.logit)[0].item(), update.logs


@pytest.mark.parametrize("seed", range(4))
def test_reinforce_learns_from_an_episode_of_one_step(seed):
    """The baseline is 1/6. Either action differs from it by 1/6, times 2 mentions, times 1/2."""
    assert gradient(Reinforce(), seed)[0] == pytest.approx(-1 / 6)


def test_reinforces_baseline_reads_nothing_of_its_own_step_or_later():
    rewards, expected = np.array([1.0, 0, 4]), np.array([2.0, 0, 1])
    # Returns are 2, 2 and 4. Baselines are 2 + 0.75 * 2, 0 + 0.5 * 1, and 1.
    assert reinforce.advantages(rewards, expected, 0.5).tolist() == [-1.5, 1.5, 3]


def test_a_game_is_judged_against_the_others_that_are_still_going():
    returns = np.array([[3.0, 1, 2], [5, 1, 0], [7, 0, 0]])
    live = np.array([[1, 1, 1], [1, 1, 0], [1, 0, 0]], bool)
    assert group_advantages(returns, live).tolist() == [[1.5, -1.5, 0], [4, -4, 0], [0, 0, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_the_groups_gradient(seed):
    """Of 8 games, m merge for 2/3, so the gradient is m (8 - m) / (8 * 7) of that."""
    found, logs = gradient(GroupPolicyGradient(games=8, scale="mentions"), seed)
    merges = 8 * (1 - logs["pass_share"])
    assert found == pytest.approx(-2 / 3 * merges * (8 - merges) / 56) != 0


def test_ppos_advantages():
    rewards, values = np.array([[1.0], [0], [2]]), np.array([[0.5], [1], [1]])
    # The errors are 1, -0.5 and 1, and each adds a quarter of the next one's sum.
    assert ppo.advantages(rewards, values, 0.5, 0.5)[:, 0].tolist() == [0.9375, -0.25, 1]


def test_ppos_clipping():
    ratios = torch.tensor([1.5, 1.5, 0.5, 0.5, 1.1], requires_grad=True)
    loss = ppo.clipped_loss(ratios, torch.tensor([1.0, -1, 1, -1, 2]), 0.2)
    assert loss.item() == pytest.approx(-(1.2 - 1.5 + 0.5 - 0.8 + 2.2) / 5)
    assert torch.autograd.grad(loss, ratios)[0].tolist() == pytest.approx([0, 0.2, -0.2, 0, -0.4])


class Noisy(BatchPolicy, nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(85, 8), nn.Dropout(0.5), nn.Linear(8, 1))

    def scores(self, encoded, offers):
        return 5 * self.layers(torch.tensor(surface_features(offers)))[..., 0]


def with_detector():
    agent = ClarkManning()
    attach_detector(agent, LearnedDetector(size=8, threshold=0.0001, joint=True))
    return agent


@pytest.mark.parametrize("make", [Noisy, ClarkManning, with_detector])
def test_with_unchanged_weights_ppo_clips_nothing(story, sample_dev, make):
    policy, learner = make(), PPO(games=2)
    logs = Trainer(policy, learner).learn(learner, [lesson(story), lesson(sample_dev[0])], 0)
    assert [(log["clip_share"], round(log["kl"], 6)) for log in logs] == [(0, 0)] * 4


def test_ppo_leaves_a_batch_at_its_kl_limit(story):
    def steps(max_kl):
        policy, learner = Coin(), PPO(passes=5, max_kl=max_kl)
        return len(Trainer(policy, learner).learn(learner, [lesson(story)], 1.0))

    assert (steps(0.001), steps(1000)) == (1, 5)


@pytest.mark.parametrize(
    "arguments", [{"clip": -1}, {"clip": 0}, {"value_weight": -1}, {"max_kl": 0}, {"games": 0}]
)
def test_ppo_refuses_what_cannot_work(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        PPO(**arguments)


@pytest.mark.parametrize(
    ("agenda", "costs"),
    [("left-to-right", [3, 0, 2, 4]), ("easy-first", [3, 0, 0, 4]), ("best-first", [3, 0, 0, 4])],
)
def test_a_right_merge_costs_nothing_where_it_can_still_follow(agenda, costs):
    document = parse_brackets("[a]1 [b]1 [c]2 [d]1")
    offers = Episode(document, links=[(3, 0, 3), (3, 1, 2), (3, 2, 1)], agenda=agenda).state.offers
    found = action_costs(np.array([[0.0, 3, 1, -1]]), offers, oracle_scores([document]), agenda)
    assert found.tolist() == [costs]


@pytest.mark.parametrize("agenda", ["easy-first", "best-first"])
def test_no_right_merge_of_the_oracles_play_has_a_cost(sample_dev, agenda):
    policy, rewards, document = Oracle(), [], sample_dev[0]
    policy.agenda, oracle = agenda, oracle_scores([document])
    played = lesson(document).roll_out(
        policy, 1, lambda _, s: s.argmax(1), lambda game: rewards.append(game.action_rewards()[0])
    )
    right, values = oracle(played.offers) == 1, np.array(rewards)
    assert action_costs(values, played.offers, oracle, "left-to-right")[right].any()
    assert not action_costs(values, played.offers, oracle, agenda)[right].any()


def test_an_override_that_only_calls_super_changes_no_loss(story):
    class Same(ClarkManning):
        def loss(self, document):
            return super().loss(document)

    losses = []
    for kind in (ClarkManning, Same):
        torch.manual_seed(0)
        policy, learner = kind(), LearningToSearch()
        attach_detector(policy, LearnedDetector(size=8, threshold=0.0001))
        losses += Trainer(policy, learner).learn(learner, [lesson(story)], 0)
    assert losses[0]["loss"] == losses[1]["loss"]


def test_a_joint_batch_has_the_loss_of_its_documents_rows(story, sample_dev):
    policy, learner = ClarkManning().eval(), LearningToSearch(supervised_weight=0)
    lessons = [lesson(story), lesson(sample_dev[0])]
    steps = [len(one.document.mentions) - 1 for one in lessons]
    apart = [next(learner.updates(policy, one)).loss.item() for one in lessons]
    together = next(learner.batch_updates(policy, lessons)).loss.item()
    assert together == pytest.approx(np.average(apart, weights=steps), abs=0.01)


def test_the_gradient_flows_back_through_a_policys_memory(story):
    class Counter(Coin):
        """Its memory is its logit, times the merges that it has made."""

        def first_memory(self, encoded):
            return torch.zeros(())

        def remember(self, encoded, offers, actions):
            return offers.memory + self.logit * torch.tensor(actions > 0)

        def scores(self, encoded, offers):
            return offers.memory[:, None].expand(-1, 1 + offers.width)

    policy = Counter()
    policy.agenda, policy.max_candidates = "best-first", 2
    nn.init.constant_(policy.logit, log(2))
    played = lesson(story).roll_out(policy, 3)
    merged = (played.actions > 0).cumsum(0) - (played.actions > 0)
    scores = rescore(played)[:, 0]
    assert not played.live.all() and scores.tolist() == pytest.approx(log(2) * merged[played.live])
    assert torch.autograd.grad(scores.sum(), policy.logit)[0] == merged[played.live].sum()


def test_the_rewards_of_its_actions_are_all_the_gold_that_reaches_the_rl_preset(
    tmp_path, sample_dev, monkeypatch
):
    """Trained on wrong gold, but paid what the right gold paid, it ends with the same weights."""
    small = {"policy.pairs.encoder": "HashedEncoder", "epochs": 2}
    config, step, paid = load_config("litbank-gold-rl", small), Episodes.step, []
    wrong = [d.with_clusters([d.mentions[::2], d.mentions[1::2]]) for d in sample_dev]

    def weights(name, documents, pay):
        monkeypatch.setattr(Episodes, "step", lambda *arguments: pay(step(*arguments)))
        train(config, tmp_path / name, data={"train": documents[:4], "dev": sample_dev[4:]})
        return (tmp_path / name / "last.safetensors").read_bytes()

    right = weights("right", sample_dev, lambda rewards: paid.append(rewards) or rewards)
    assert weights("replayed", wrong, lambda _: paid.pop(0)) == right
    assert weights("wrong", wrong, lambda rewards: rewards) != right
