from inspect import isabstract

import numpy as np
import pytest
import torch
from torch import nn

from clustercoref import InputError, agents, parse_brackets
from clustercoref.agents import (
    BatchPolicy,
    ClarkManning,
    GymPolicy,
    MaxMeanPooling,
    MentionRanker,
    Oracle,
    RandomPolicy,
    StringMatch,
    check_policy,
    evaluating,
    play,
    record,
    resolve,
)
from clustercoref.envs import ClusterMergeEnv
from clustercoref.envs.core.agendas import AGENDAS


def built_in(kind):
    found = (getattr(agents, name) for name in agents.__all__)
    return [
        c
        for c in found
        if isinstance(c, type) and issubclass(c, kind) and not isabstract(c) and c is not kind
    ]


# Hobbs needs trees, so test_hobbs.py holds it to the same contract.
POLICIES = [
    policy_class for policy_class in built_in(BatchPolicy) if policy_class is not agents.Hobbs
]


def make(policy_class):
    torch.manual_seed(0)
    if policy_class is GymPolicy:
        return GymPolicy(lambda seen: 1, ClusterMergeEnv())
    return policy_class()


def with_random_head(**arguments):
    torch.manual_seed(0)
    agent = ClarkManning(**arguments)
    nn.init.normal_(agent.u)
    return agent


@pytest.mark.parametrize("policy_class", POLICIES)
def test_every_built_in_policy_keeps_the_contract(policy_class):
    assert check_policy(make(policy_class)) is None


@pytest.mark.parametrize("agenda", AGENDAS)
@pytest.mark.parametrize("pooling", built_in(agents.Pooling))
def test_every_form_of_the_agent_keeps_the_contract(story, agenda, pooling):
    assert check_policy(with_random_head(agenda=agenda, pooling=pooling()), [story]) is None


@pytest.mark.parametrize("policy_class", POLICIES)
def test_gold_changes_no_score_but_the_oracles(story, policy_class):
    policy, other = make(policy_class), story.with_clusters([story.mentions])
    with evaluating(policy):
        one, two = ([s.scores.tolist() for s in play(policy, d).steps] for d in (story, other))
    assert (one == two) == (policy_class is not Oracle)


def test_a_policy_and_a_detector_are_given_no_clusters(story):
    given = []

    class Spy(StringMatch):
        def encode(self, document, mentions):
            given.append(document)
            return super().encode(document, mentions)

    play(Spy(), story, mentions=lambda document: given.append(document) or story.mentions)
    assert given == [story.without_clusters()] * 2


@pytest.mark.parametrize("agenda", AGENDAS)
def test_the_oracle_finds_the_gold(story, agenda):
    oracle = Oracle()
    oracle.agenda = agenda
    assert resolve(oracle, story) == story


def test_string_match_joins_equal_words_only(story):
    found = resolve(StringMatch(), story)
    assert [list(map(story.text, c)) for c in found.clusters if len(c) > 1] == [["Ann", "Ann"]]


def test_random_play_is_fixed_by_its_seed(story):
    one, again, other = (resolve(RandomPolicy(seed), story) for seed in (1, 1, 2))
    assert one == again != other


PLAIN = {
    agents.MaxPooling: lambda r, _: r.max(0).values,
    agents.MeanPooling: lambda r, _: r.mean(0),
    agents.MaxMeanPooling: lambda r, _: torch.cat([r.max(0).values, r.mean(0)]),
    agents.LogSumExpPooling: lambda r, _: r.logsumexp(0),
    agents.AttentionPooling: lambda r, pooling: (r @ pooling.query).softmax(0) @ r,
}


@pytest.mark.parametrize("pooling", PLAIN)
def test_batched_pooling_is_the_plain_definition(story, pooling):
    agent = with_random_head(pooling=pooling(), cluster_size=0, agenda="easy-first").eval()
    states = play(agent, story, choose=lambda episode, scores: len(scores) % 2).states
    assert any(len(a) > 1 and len(b) > 1 for state in states for a, b in state.candidates)
    order = [(i, j) for i in range(len(story.mentions)) for j in range(i)]
    r_m = dict(zip(map(frozenset, order), agent.encode(story, story.mentions).pairs, strict=True))

    def score(one, other):
        vectors = torch.stack([r_m[frozenset((i, j))] for i in one for j in other])
        return agent.u @ PLAIN[pooling](vectors, agent.pooling)

    plain = torch.stack([score(*pair) for state in states for pair in state.candidates])
    fast = torch.cat([row[1:][row[1:] > -1e9] for row in agents.score_matrix(agent, states)])
    torch.testing.assert_close(fast, plain, atol=0.01, rtol=0.01)
    weights = agent.pairs.pair_vector.weight
    gradients = [torch.autograd.grad(s.sum(), weights, retain_graph=True) for s in (fast, plain)]
    torch.testing.assert_close(*gradients, atol=0.01, rtol=0.01)


@pytest.mark.parametrize("pooling", built_in(agents.Pooling))
def test_the_shares_of_pairs_and_cluster_features_add_up_to_the_score(sample_dev, pooling):
    agent = with_random_head(pooling=pooling(), agenda="easy-first", pass_bias=-1000)
    steps = record(agent, max(sample_dev, key=lambda d: len(d.mentions))).steps
    every = [shares for step in steps for shares in step.shares]
    assert any(s.other_pairs for s in every) and any(len(s.rows) > 1 for s in every)
    totals = [np.sum(s.values) + s.other_pairs + s.cluster_features for s in every]
    assert totals == pytest.approx([score for step in steps for score in step.scores[1:]], abs=1e-4)


def test_a_share_belongs_to_its_own_pair_of_mentions(story):
    agent = ClarkManning(pooling=agents.MeanPooling(), agenda="easy-first", pass_bias=-1000)
    steps = record(agent, story).steps
    whole = [shares for step in steps for shares in step.shares if not shares.other_pairs]
    assert any(len(shares.rows) > 1 and len(shares.columns) > 1 for shares in whole)
    for shares in whole:
        for share, i, j in shares.pairs():
            r_m = (
                agent.eval().encode(story, story.mentions).between(torch.tensor(i), torch.tensor(j))
            )
            assert share * len(shares.pairs()) == pytest.approx(r_m[-1].item(), abs=1e-4)


def test_the_untrained_head_plays_as_the_ranker_inside_it(sample_run, sample_dev):
    from clustercoref.experiments import load_policy

    pairs = load_policy(sample_run).pairs
    for document in sample_dev:
        assert resolve(ClarkManning(pairs), document) == resolve(MentionRanker(pairs), document)


def test_the_pass_bias_applies_outside_training_alone(story):
    ranker = MentionRanker(pass_bias=100)
    assert len(resolve(ranker, story).clusters) == len(story.mentions)
    assert all(step.scores[0] < 50 for step in play(ranker.train(), story).steps)


def test_the_agent_offers_its_r_c_as_features(story):
    agent = with_random_head().eval()
    env = ClusterMergeEnv([story], features=agent.features, links=agent.prepare, max_candidates=8)
    observation, *_ = env.step(1)
    scores = observation["features"][1 : 1 + len(env.state.candidates)] @ agent.u.detach().numpy()
    assert scores == pytest.approx(
        agents.score_matrix(agent, [env.state])[0, 1:].tolist(), abs=0.01
    )
    for links in (None, MentionRanker().prepare):
        with pytest.raises(InputError, match="need its own encoding"):
            ClusterMergeEnv([story], features=agent.features, links=links)


class Faulty(BatchPolicy, nn.Module):
    def __init__(self, change=None, batch=None):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(()))
        self.change, self.batch = change or torch.clone, batch or torch.clone

    def scores(self, encoded, offers):
        table = self.weight * torch.arange(1.0 + offers.width).expand(len(offers), -1)
        return self.change(self.batch(table) if len(offers) > 1 else table)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (Faulty, "expected an instance"),
        (Faulty(lambda scores: scores[:, 1:]), r"gave the shape \(1, 9\), not \(1, 10\)"),
        (Faulty(lambda scores: scores[:, None]), r"gave the shape \(1, 1, 10\)"),
        (Faulty(lambda scores: scores / 0), "gave a NaN"),
        (Faulty(lambda scores: None), "gave the shape"),
        (Faulty(torch.detach), "no gradient reaches Faulty"),
        (Faulty(torch.sqrt), "NaN or infinite gradient"),
        (Faulty(torch.Tensor.tolist), "must be a tensor"),
        (Faulty(batch=lambda rows: 2 * rows), "disagree with those of one"),
        (Faulty(batch=lambda rows: rows[1:]), "a row for each game"),
    ],
)
def test_check_policy_names_the_fault(story, policy, message):
    check_policy(Faulty(), [story])
    with pytest.raises(InputError, match=message):
        check_policy(policy, [story])


def test_check_policy_takes_a_recurrent_layers_gradient_in_training_mode(story):
    """cuDNN refuses it in any other."""
    policy, modes = agents.EndToEnd().eval(), []
    lstm = policy.encoder.lstm
    lstm.register_forward_hook(lambda *_: modes.append((torch.is_grad_enabled(), lstm.training)))
    check_policy(policy, [story])
    assert set(modes) == {(False, False), (True, True)} and not lstm.training


@pytest.mark.parametrize("agenda", ["left-to-right", "best-first"])
def test_own_shares_are_recorded_as_the_built_in_ones(agenda):
    document = parse_brackets(" ".join(f"[word{i % 7}]{i % 3} ." for i in range(30)))

    class OwnAgent(ClarkManning):
        def scores(self, encoded, offers):
            return super().scores(encoded, offers)

        def shares(self, encoded, state):
            return [(2 * table, *rest) for table, *rest in super().shares(encoded, state)]

    class OwnPooling(MaxMeanPooling):
        def shares(self, vectors, u):
            return 2 * super().shares(vectors, u)

    def recorded(agent, pooling):
        torch.manual_seed(0)
        policy = agent(pooling=pooling(), agenda=agenda, pass_bias=-50)
        nn.init.normal_(policy.u)
        return [one for step in record(policy, document).steps for one in step.shares]

    built_in = recorded(ClarkManning, MaxMeanPooling)
    assert any(shares.other_pairs for shares in built_in)
    for own in (recorded(OwnAgent, MaxMeanPooling), recorded(ClarkManning, OwnPooling)):
        for ours, theirs in zip(own, built_in, strict=True):
            assert ours[:2] == theirs[:2]
            torch.testing.assert_close(torch.tensor(ours.values), 2 * torch.tensor(theirs.values))
