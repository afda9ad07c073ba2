"""Several heads over one encoder."""

import pytest
import torch

from clustercoref import parse_brackets
from clustercoref.agents import (
    ClarkManning,
    HashedEncoder,
    LearnedDetector,
    MentionRanker,
    PairNetwork,
    check_policy,
    ranking_loss,
)
from clustercoref.agents.core.model import attach_detector

HEADS = 3


def model(encoder, heads, kind=MentionRanker, **detector):
    policy = kind(PairNetwork(encoder, 12, 4, 8, 6, genres=True, heads=heads))
    attach_detector(policy, LearnedDetector(size=8, genres=True, heads=heads, **detector))
    return policy.eval()


@pytest.fixture
def together_and_apart():
    torch.manual_seed(0)
    together = model(encoder := HashedEncoder(), HEADS)
    for weights in together.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    apart = [model(encoder, 1) for _ in range(HEADS)]
    for head, one in enumerate(apart):
        for name, own in one.state_dict().items():
            whole = together.state_dict()[name]
            wider = [axis for axis in range(own.ndim) if own.shape[axis] != whole.shape[axis]]
            own.copy_(whole.chunk(HEADS, *wider)[head] if wider else whole)
    return together, apart


def test_scores_are_the_mean_of_separate_networks(together_and_apart, story):
    def scores(policy):
        vectors = policy.encode(story, story.mentions)
        spans = policy.detector.read(story).outputs[policy.detector].logits.mean(1)
        return torch.cat([vectors.pairs[:, -1], vectors.alone[:, -1], spans])

    together, apart = together_and_apart
    each = torch.stack([scores(one) for one in apart])
    assert torch.allclose(scores(together), each.mean(0), atol=1e-4)
    assert not torch.allclose(each[0], each[1], atol=0.01)


def test_each_head_has_a_loss_of_its_own(together_and_apart, story):
    def losses(policy):
        ranking = ranking_loss(policy.encode(story, story.mentions), story)
        return torch.stack([ranking, policy.detector.loss(story)])

    together, apart = together_and_apart
    assert torch.allclose(losses(together), torch.stack([*map(losses, apart)]).mean(0), atol=1e-4)


def test_a_joint_detector_learns_from_every_heads_ranking(story):
    torch.manual_seed(0)
    policy = model(HashedEncoder(), HEADS, ClarkManning, joint=True, threshold=1e-4)
    ranking_loss(policy.encode(story, story.mentions), story).backward()
    assert policy.detector.score.weight.grad.abs().sum(1).all()
    check_policy(policy)


def test_the_detectors_sampled_gradient_is_right_on_average():
    torch.manual_seed(0)
    document = parse_brackets("[Ann]1 saw [the dog]2 run by and then " * 20)  # 6,000 spans
    detector = model(HashedEncoder(), 2).detector

    def gradient():
        return torch.autograd.grad(detector.loss(document), detector.first.weight)[0]

    exact, detector.gradient_share = gradient(), 0.01
    sampled = torch.stack([gradient() for _ in range(20)])
    errors = [(one - exact).norm() / exact.norm() for one in (sampled[0], sampled.mean(0))]
    assert 0 < errors[1] < min(errors[0] / 2, 0.05)
