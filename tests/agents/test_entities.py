"""Clusters that carry a policy's vectors."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from clustercoref import InputError, parse_brackets
from clustercoref.agents import (
    PPO,
    BatchPolicy,
    ClarkManning,
    Expectation,
    GroupPolicyGradient,
    LearningToSearch,
    Lesson,
    PairNetwork,
    Reinforce,
    RewardRescaling,
    StringMatch,
    Supervised,
    check_policy,
    play,
    rescore,
    resolve,
    score_matrix,
)
from clustercoref.agents.core.pieces import cuts_of, pieces_of
from clustercoref.agents.learners.lesson import roll_out_all
from clustercoref.envs import ClusterMergeEnv, Games


def lesson(document):
    return Lesson(document, 0, np.random.default_rng(0))


class Sums(BatchPolicy, nn.Module):
    """A cluster's vector is its size, and the sum of its mentions' last tokens' places."""

    max_candidates = 3

    def __init__(self):
        super().__init__()
        self.first, self.gain = nn.Parameter(torch.ones(())), nn.Parameter(torch.zeros(()))
        self.merges = 0

    def encode(self, document, mentions):
        return torch.tensor([[1.0, end] for _, end in mentions]).reshape(-1, 2)

    def join(self, encodings):
        return None

    def first_entities(self, encoded):
        return self.first * encoded

    def merge_entities(self, encoded, left, right):
        self.merges += len(left)
        return left + right + self.gain

    def scores(self, encoded, offers):
        self.shown = offers
        sizes = sum(offers.entities)[..., 0]
        return nn.functional.pad(sizes.sin(), (1, offers.action_mask.shape[1] - 1 - offers.width))


def assert_sums(offers):
    wanted = np.zeros((2, len(offers), offers.width, 2))
    for row, state in enumerate(offers.states()):
        for column, clusters in enumerate(state.candidates):
            for side, cluster in enumerate(clusters):
                ends = sum(state.mentions[i].end for i in cluster)
                wanted[side, row, column] = len(cluster), ends
    assert torch.stack(offers.entities).tolist() == wanted.tolist()


@pytest.mark.parametrize(
    ("agenda", "drop"),
    [
        ("left-to-right", False),
        ("left-to-right", True),
        ("easy-first", False),
        ("easy-first", True),
        ("best-first", False),
    ],
)
def test_each_merge_has_its_two_clusters_vectors(story, sample_dev, agenda, drop):
    policy = Sums()
    policy.agenda, policy.drop = agenda, drop
    played = roll_out_all(policy, [lesson(story), lesson(sample_dev[0])], 3)
    assert played.offers.entities[1][..., 0].max() > 2
    assert_sums(played.offers)
    for encode_again in (False, True):
        rescore(played, encode_again)
        assert policy.shown.entities[0].requires_grad
        assert_sums(policy.shown)


def test_the_anaphors_cluster_is_on_the_left():
    class Digits(Sums):
        def merge_entities(self, encoded, left, right):
            return 10 * right + left

    steps = play(Digits(), parse_brackets("[a]1 [b]1 [c]1 [d]1"), choose=lambda *_: 1).steps
    assert [side[0, 0, 1].item() for side in steps[-1].state.offers.entities] == [4, 123]


def test_the_gradient_passes_through_every_merge_of_a_cluster(story):
    """A cluster of n mentions holds `first` n times, and `gain` once for each of n - 1 merges."""
    policy = Sums()
    played, one = lesson(story).roll_out(policy, 3), play(Sums(), story)
    for score in (lambda: rescore(played), lambda: score_matrix(policy, one.states)):
        score()
        sizes = torch.stack(policy.shown.entities)[..., 0]
        first, gain = torch.autograd.grad(sizes.sum(), [policy.first, policy.gain])
        assert first == sizes.sum() and gain == (sizes - 1).relu().sum() > 0


def test_a_policy_with_entities_scores_the_states_of_one_without(story):
    score_matrix(policy := Sums(), (states := play(StringMatch(), story).states))
    assert_sums(policy.shown)
    with pytest.raises(InputError, match="first_entities"):
        _ = states[0].offers.entities


def test_forks_carry_them(sample_dev):
    states, random = play(Sums(), sample_dev[0]).states, np.random.default_rng(0)
    assert_sums(states[4].after(1).after(1).offers)
    games = Games.join([states[k].offers.fork() for k in (6, 1, 3)])
    while not games.done.all():
        assert_sums(games.offers)
        games = games.select(random.integers(len(games), size=4))
        games.step(random.integers(1 + games.offers.counts))


def test_beam_search_carries_them(story):
    class Checked(Sums):
        def scores(self, encoded, offers):
            assert_sums(offers)
            return super().scores(encoded, offers)

    resolve(policy := Checked(), story, beam=3)
    assert len(policy.shown) == 3 and policy.merges


def test_memory_can_read_them(story):
    class Both(Sums):
        def first_memory(self, encoded):
            return torch.zeros(())

        def remember(self, encoded, offers, actions):
            return offers.memory + offers.entities[1][:, 0, 0]

    played = lesson(story).roll_out(policy := Both())
    rescore(played)
    sizes = policy.shown.entities[1][:-1, 0, 0]
    assert policy.shown.memory[1:].tolist() == sizes.cumsum(0).tolist()
    assert torch.autograd.grad(policy.shown.memory[-1], policy.first)[0] == sizes.sum()


def test_a_piece_takes_over_the_vectors_of_the_pieces_before_it():
    book, policy = parse_brackets("[a]1 [b]2 " * 30), Sums()
    for piece in pieces_of(book, book.mentions, cuts_of(book, 10)):
        played = lesson(piece).roll_out(policy, 2)
        policy.merges = 0
        rescore(played)
        assert policy.merges <= np.count_nonzero(played.actions)
        assert_sums(played.offers)
        assert_sums(policy.shown)
    assert policy.shown.entities[1][..., 0].max() > 3


@pytest.mark.parametrize(
    "kind", [Supervised, LearningToSearch, Reinforce, GroupPolicyGradient, PPO, RewardRescaling]
)
def test_every_learner_trains_the_merging(kind, sample_dev):
    policy = Sums()
    update = next(kind().updates(policy, lesson(sample_dev[0])))
    assert torch.autograd.grad(update.loss, policy.gain)[0] != 0


def test_the_work_of_a_step_does_not_grow_with_the_text():
    class Written(TorchDispatchMode):
        numbers = 0

        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **kwargs or {})
            self.numbers += result.numel() if isinstance(result, torch.Tensor) else 0
            return result

    def per_step(mentions):
        one = lesson(parse_brackets("[a]1 " * mentions))
        with Written() as written:
            played = one.roll_out(Sums(), 1, lambda offers, _: np.ones(1, int))
            rescore(played)[:, 1].sum().backward()
        return written.numbers / mentions

    assert per_step(120) < 1.1 * per_step(40)


@pytest.mark.parametrize(
    ("member", "wrong", "message"),
    [
        ("first_entities", lambda _, encoded: encoded[1:], r"first_entities gave the shape"),
        ("first_entities", lambda _, encoded: encoded.numpy(), "must return a tensor"),
        ("merge_entities", BatchPolicy.merge_entities, "no `merge_entities`"),
        ("merge_entities", lambda _, e, a, b: torch.cat([a, b], 1), "entities gave the shape"),
        ("merge_entities", lambda _, e, a, b: a + b.mean(0), "many rows disagree"),
        ("merge_entities", lambda _, e, a, b: (a + b).detach(), "no gradient passes"),
    ],
)
def test_check_policy_names_their_faults(member, wrong, message):
    check_policy(Sums())
    with pytest.raises(InputError, match=message):
        check_policy(type("Wrong", (Sums,), {member: wrong})())


def agent(entity_size=4, **pairs):
    torch.manual_seed(0)
    return ClarkManning(PairNetwork(None, 16, 8, 16, 8, **pairs), entity_size=entity_size).eval()


def test_the_agent_with_them_starts_as_the_agent_without(story):
    with_them, without = (play(agent(size), story).steps for size in (4, 0))
    for ours, theirs in zip(with_them, without, strict=True):
        assert list(ours.scores) == pytest.approx(list(theirs.scores), abs=1e-6)


@pytest.mark.parametrize("pairs", [{}, {"heads": 2, "all_pairs_up_to": 0}])
def test_the_agent_learns_to_merge_them(sample_dev, pairs):
    policy = agent(**pairs)
    policy.u.data[-4:] = 1
    check_policy(policy)
    lessons = [lesson(document) for document in sample_dev[:2]]
    next(LearningToSearch().batch_updates(policy, lessons)).loss.backward()
    assert all(weights.grad.any() for weights in policy.of_entities.parameters())


def test_the_agents_shares_and_draws_take_them_in(story):
    policy = agent()
    policy.u.data[-4:] = 1
    step = play(policy, story).steps[-1]
    shares = policy.shares(policy.encode(story, story.mentions), step.state)
    totals = [float(table.sum() + rest) for table, rest, *_ in shares]
    assert totals == pytest.approx(list(step.scores)[1:], abs=1e-4)
    policy.expectation = Expectation(draws=4)
    assert resolve(policy, story).mentions == story.mentions


def test_an_environment_refuses_the_features_of_an_agent_with_them(story):
    policy = agent()
    with pytest.raises(InputError, match="entity_size=0"):
        ClusterMergeEnv([story], links=policy.prepare, features=policy.features).reset()
