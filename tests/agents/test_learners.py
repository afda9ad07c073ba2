import networkx as nx
import numpy as np
import pytest
import torch
from torch import nn

from clustercoref import load_corpus
from clustercoref.agents import (
    PPO,
    BatchPolicy,
    GroupPolicyGradient,
    LearnedDetector,
    LearningToSearch,
    Lesson,
    MentionRanker,
    Oracle,
    RandomPolicy,
    Reinforce,
    RewardRescaling,
    Supervised,
    play,
)
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.core.oracle import oracle_scores
from clustercoref.agents.learners.rescaling import swapped_scores
from clustercoref.agents.learners.search import action_values
from clustercoref.agents.learners.terms import discounted
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.envs import Episode, surface_features
from clustercoref.envs.core.agendas import AGENDAS
from clustercoref.experiments import evaluate
from clustercoref.metrics import score_clusters


class Linear(BatchPolicy, nn.Module):
    """It has no loss of its own, so all that it learns comes from the learner."""

    max_candidates = 4
    links_per_mention = 4

    def __init__(self, agenda="left-to-right"):
        super().__init__()
        self.agenda = agenda
        self.weights = nn.Parameter(torch.zeros(85))

    def scores(self, encoded, offers):
        return torch.tensor(surface_features(offers)) @ self.weights


def gain(policy, learner, dev, learning_rate=0.03, epochs=2):
    torch.manual_seed(0)
    before, random = evaluate(policy, dev).scores.f1("b3"), np.random.default_rng(0)
    trainer, documents = Trainer(policy, learner), load_corpus("sample", "train")
    for epoch in range(epochs):
        for document in documents:
            trainer.learn(learner, [Lesson(document, epoch, random)], learning_rate)
    return evaluate(policy, dev).scores.f1("b3") - before


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"loss": "expected-cost"},
        {"oracle_epochs": 2},
    ],
)
def test_learning_to_search_learns(sample_dev, arguments):
    assert gain(Linear(), LearningToSearch(**arguments), sample_dev) > 0.2


def test_learning_to_search_learns_from_roll_outs(sample_dev):
    learner = LearningToSearch(rollout_steps=2, state_share=0.3)
    assert gain(Linear(), learner, sample_dev, epochs=8) > 0.15


@pytest.mark.parametrize("agenda", AGENDAS)
@pytest.mark.parametrize("learner", [Reinforce, PPO, GroupPolicyGradient])
def test_policy_gradients_learn_under_every_agenda(sample_dev, learner, agenda):
    torch.manual_seed(0)
    assert gain(Linear(agenda), learner(), sample_dev, epochs=8) > 0.15


@pytest.mark.parametrize("learner", [Supervised(), RewardRescaling(supervised_weight=0)])
def test_the_rankers_learners_teach_it_and_any_other_policy(sample_dev, learner):
    torch.manual_seed(0)
    assert gain(MentionRanker(), learner, sample_dev, learning_rate=0.003) > 0.15
    assert gain(Linear(), learner, sample_dev) > 0.2


@pytest.mark.parametrize("agenda", AGENDAS)
def test_rescaled_costs_equal_rescoring_with_one_link_swapped(story, agenda):
    policy = RandomPolicy()
    policy.agenda, policy.max_candidates = agenda, 3
    played = play(policy, story, reward="conll")
    lesson = Lesson(story, 0, None, "conll")
    rolled = lesson.roll_out(policy, choose=lambda _, scores: scores.argmax(1))
    chosen = [[None, *step.state.links][step.action] for step in played.steps]
    for t, finals in enumerate(swapped_scores(rolled, lesson)):
        for link, final in zip([None, *played.states[t].links], finals, strict=False):
            graph = nx.empty_graph(len(story.mentions))
            graph.add_edges_from(k[:2] for k in [*chosen[:t], link, *chosen[t + 1 :]] if k)
            clusters = [[story.mentions[i] for i in c] for c in nx.connected_components(graph)]
            assert final == pytest.approx(score_clusters(story.clusters, clusters).conll)


def test_a_full_roll_out_values_the_right_action_at_a_perfect_score(story):
    episode = Episode(story)
    values = action_values(episode._batch, np.array([True]), oracle_scores([story]), 100)[0]
    assert values.argmax() == play(Oracle(), story).steps[0].action
    assert episode.score + values.max() == pytest.approx(1)


def test_discounting():
    assert discounted([1, 0, 4], 0.5).tolist() == [2, 2, 4]


def test_the_learners_add_a_subclasss_own_loss(story):
    class Stricter(MentionRanker):
        def loss(self, document):
            return super().loss(document) + 1000

    lesson = Lesson(story, 0, np.random.default_rng(0))
    assert next(LearningToSearch().updates(Stricter(), lesson)).loss > 1000


def test_a_detector_that_finds_nothing_yet_is_still_trained(story):
    policy, learner = MentionRanker(), LearningToSearch()
    attach_detector(policy, LearnedDetector(size=16, dropout=0))
    assert policy.detector(story) == []
    trainer, lesson = Trainer(policy, learner), Lesson(story, 0, np.random.default_rng(0))
    for _ in range(40):
        trainer.learn(learner, [lesson], 0.01)
    assert set(policy.detector(story)) & set(story.mentions)
