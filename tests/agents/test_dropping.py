"""Policies and learners in the game with drop, and what search and value learning need."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch import nn

from clustercoref import InputError, load_corpus
from clustercoref.agents import (
    PPO,
    BatchPolicy,
    ClarkManning,
    GroupPolicyGradient,
    GymPolicy,
    LearnedDetector,
    LearningToSearch,
    Lesson,
    MentionDetector,
    MentionRanker,
    Oracle,
    PairNetwork,
    RandomPolicy,
    Reinforce,
    RewardRescaling,
    Supervised,
    check_policy,
    evaluating,
    play,
    record,
    resolve,
    score_matrix,
)
from clustercoref.agents.core.encoding import encode_document
from clustercoref.agents.core.loop import best_actions, roll_out
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.core.pieces import cuts_of, pieces_of
from clustercoref.agents.core.scores import scores_of
from clustercoref.agents.learners.rescaling import swapped_scores
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.envs import (
    ClusterMergeEnv,
    Episode,
    Games,
    read_trajectory,
    write_minari,
    write_trajectory,
)
from clustercoref.envs.sb3 import MergeVecEnv
from clustercoref.experiments import evaluate
from clustercoref.metrics import score_clusters


def with_stops(document, gold):
    return sorted({*gold, *((i, i + 1) for i, word in enumerate(document.tokens) if word == ".")})


class WithStops(MentionDetector):
    """The sample's own mentions, and every full stop."""

    def __init__(self):
        both = [*load_corpus("sample", "train"), *load_corpus("sample", "dev")]
        self._gold = {document.id: document.mentions for document in both}

    def find(self, document):
        return with_stops(document, self._gold[document.id])


class Table(BatchPolicy, nn.Module):
    """It has no loss, so only the learner can teach it which mentions to drop."""

    drop, max_candidates = True, 2

    def __init__(self):
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(2))

    def encode(self, document, mentions):
        return np.array([document.text(span) == "." for span in mentions], int)

    def scores(self, encoded, offers):
        drops = self.weights[encoded[offers.current], None]
        return nn.functional.pad(drops, (1 + offers.width, 0))


def dropping(policy, agenda="left-to-right"):
    policy.drop, policy.agenda, policy.max_candidates = True, agenda, 3
    return policy


LEARNERS = [Supervised, LearningToSearch, Reinforce, GroupPolicyGradient, PPO, RewardRescaling]


@pytest.mark.parametrize("kind", LEARNERS)
def test_every_learner_teaches_a_policy_to_drop_spurious_mentions(kind, sample_dev):
    torch.manual_seed(0)
    attach_detector(policy := Table(), WithStops())
    trainer, random = Trainer(policy, learner := kind()), np.random.default_rng(0)
    for document in load_corpus("sample", "train")[:8]:
        trainer.learn(learner, [Lesson(document, 0, random)], 0.1)
    assert resolve(policy, sample_dev[0]).mentions == sample_dev[0].mentions


@pytest.mark.parametrize("kind", [MentionRanker, ClarkManning])
def test_the_rankers_loss_teaches_drop(kind, sample_dev):
    torch.manual_seed(0)
    check_policy(policy := kind(drop=True))
    attach_detector(policy, WithStops())
    trainer, random = Trainer(policy, learner := Supervised()), np.random.default_rng(0)
    for document in 5 * load_corpus("sample", "train")[:10]:
        trainer.learn(learner, [Lesson(document, 0, random)], 0.003)
    found = evaluate(policy, sample_dev[:2]).documents
    assert [d.mentions for d in found] == [d.mentions for d in sample_dev[:2]]
    assert resolve(policy, sample_dev[0], beam=2).mentions == sample_dev[0].mentions


def test_drop_starts_at_the_detectors_odds_and_is_absent_by_default(story):
    torch.manual_seed(0)
    attach_detector(policy := ClarkManning(drop=True), detector := LearnedDetector(threshold=0.001))
    with evaluating(policy):
        played = play(policy, story)
        chances = detector.log_probabilities(story, played.episode.state.mentions).exp()
        assert resolve(policy, story).mentions == ()
        assert resolve(policy, story, "gold").mentions == story.mentions  # they are known
    odds = [np.logaddexp.reduce(step.scores[:-1]) - step.scores[-1] for step in played.steps]
    assert odds == pytest.approx(chances.logit().tolist(), abs=0.01)
    plain = ClarkManning()
    assert not {"drop", "drop_score"} & set(dir(plain))
    with pytest.raises(InputError, match="best-first"):
        ClarkManning(agenda="best-first", drop=True)


@pytest.mark.parametrize("mentions", ["gold", None])
def test_only_its_detectors_mentions_can_be_dropped_however_they_are_encoded(story, mentions):
    attach_detector(policy := ClarkManning(drop=True), LearnedDetector(threshold=0.001))
    with evaluating(policy):
        first = play(policy, story, mentions=mentions).steps[0]
        spans, scores = first.state.mentions, pytest.approx(first.scores.tolist(), abs=1e-4)
        assert (first.scores[-1] < -50) == (mentions == "gold")
        assert score_matrix(policy, [first.state], encode_again=True)[0, -1] == first.scores[-1]
        prepared = policy.prepare(story, spans)
        offers = Episode(story, spans, prepared, drop=True, max_candidates=8).state.offers
        assert scores_of(policy, prepared.encoded, offers)[0].tolist() == scores
        assert score_matrix(policy, [Episode(story, spans).state]).shape == (1, 2)


def test_play_mends_the_clusters_that_it_starts_from(story):
    start = [story.mentions[:3:2]]
    for policy in (ClarkManning(drop=True, entity_size=4), RandomPolicy()):
        found = play(policy, story, start=start, choose=lambda episode, scores: 0).document
        assert [cluster for cluster in found.clusters if cluster[1:]] == start
    with pytest.raises(InputError, match="not among the mentions"):
        play(policy, story, start=[[(0, len(story.tokens))]])
    with pytest.raises(InputError, match="start, end"):
        play(policy, story, start=[[0, 1]])


def test_a_dropout_layer_may_be_called_drop(story):
    policy = MentionRanker()
    policy.drop = nn.Dropout()
    assert isinstance(policy.drop, nn.Dropout)
    assert len(play(policy, story).steps) == len(story.mentions) - 1


@pytest.mark.parametrize("agenda", ["left-to-right", "easy-first"])
def test_the_oracle_drops_what_the_gold_lacks(sample_dev, agenda):
    oracle = Oracle(drop=True)
    oracle.agenda = agenda
    assert evaluate(oracle, sample_dev, mentions=WithStops()).scores.conll == pytest.approx(1)


@pytest.mark.parametrize("agenda", ["left-to-right", "easy-first"])
def test_rescaled_costs_equal_rescoring_with_one_action_swapped(story, agenda):
    lesson = Lesson(story, 0, None, "conll")
    played = lesson.roll_out(dropping(RandomPolicy(1), agenda), choose=best_actions)
    states, finals = played.offers.states(), swapped_scores(played, lesson)

    def link(state, action):
        drop = action == state.drop_action
        return (state.current,) * 2 if drop else action and state.links[action - 1][:2]

    taken = list(map(link, states, played.actions[:, 0]))
    assert 4 in played.actions and {1, 2, 3} & set(played.actions[:, 0])
    for t, action in np.argwhere(played.offers.action_mask):
        links = [k for k in [*taken[:t], link(states[t], action), *taken[t + 1 :]] if k]
        graph = nx.empty_graph(len(story.mentions))
        graph.add_edges_from(links)
        graph.remove_nodes_from([i for i, j in links if i == j])
        clusters = [[story.mentions[i] for i in c] for c in nx.connected_components(graph)]
        assert finals[t, action] == pytest.approx(score_clusters(story.clusters, clusters).conll)


def test_pieces_go_on_from_the_drops_of_earlier_ones(sample_dev):
    torch.manual_seed(0)
    policy, book = ClarkManning(PairNetwork(all_pairs_up_to=0), drop=True), sample_dev[0]

    def choose(offers, scores):
        return np.where(offers.current % 3 == 0, 1 + offers.width, offers.counts > 0)

    with evaluating(policy):
        whole = roll_out([encode_document(policy, book)], choose=choose).episodes
        for piece in pieces_of(book, book.mentions, cuts_of(book, 5)):
            last = Lesson(piece, 0, None).roll_out(policy, 1, choose).episodes
            assert policy.loss(piece).isfinite()
    assert last.offers.states()[0].clusters == whole.offers.states()[0].clusters
    assert last.scores == pytest.approx(whole.scores)


def test_an_outside_model_drops_as_it_does_in_its_environment(story):
    def act(seen):
        return 3 if seen["current"][0] % 2 else 1

    games = MergeVecEnv(1, data=[story], drop=True, max_candidates=2, features=None)
    seen, ended = games.reset(), [False]
    while not ended[0]:
        seen, _, ended, [info] = games.step([act({name: rows[0] for name, rows in seen.items()})])
    played = play(GymPolicy(act, games), story)
    assert played.document.mentions == story.mentions[::2]
    assert played.episode.score == pytest.approx(info["score"])


def test_a_trajectory_with_drops_is_stored_replayed_and_described(story, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    policy = dropping(RandomPolicy(1))
    write_trajectory(trajectory := record(policy, story, reward="ceafe"), tmp_path / "t.json")
    saved, played = read_trajectory(tmp_path / "t.json"), play(policy, story)
    assert saved == trajectory == saved.replay()
    assert saved.clusters == played.episode.clusters and 4 in [s.action for s in saved.steps]
    assert [s.describe() for s in saved.states] == [s.describe() for s in played.states]
    dataset = write_minari([saved], "coref/drops-v0")
    env, stored = dataset.recover_environment(), dataset[0]
    assert isinstance(env.unwrapped, ClusterMergeEnv) and env.reset()[1]["document"] == story.id
    for step, action in enumerate(stored.actions, start=1):
        seen, *_, info = env.step(action)
        np.testing.assert_equal(seen["features"], stored.observations["features"][step])
        assert info["score"] == pytest.approx(stored.infos["score"][step])


def test_forks_carry_the_memory_and_keep_it_up_to_date(story):
    class Counting(BatchPolicy):
        def first_memory(self, encoded):
            return torch.zeros(())

        def remember(self, encoded, offers, actions):
            return offers.memory + torch.tensor(actions)

        def scores(self, encoded, offers):
            return offers.action_mask.cumsum(axis=1).clip(max=2)

    states = play(Counting(), story).states
    assert states[3].after(1).offers.memory.tolist() == [4]
    games = Games.join([states[1].offers.fork(), states[3].offers.fork()]).select([1, 0, 1])
    games.step([0, 1, 1])
    assert games.offers.memory.tolist() == [3, 2, 4]


def test_each_step_knows_the_row_of_its_next_state(story):
    policy = RandomPolicy()
    policy.agenda, policy.max_candidates = "best-first", 2
    played = Lesson(story, 0, np.random.default_rng(0)).roll_out(policy, 3)
    states, actions = played.offers.states(), played.actions[played.live]
    assert not played.live.all()
    for state, action, row in zip(states, actions, played.next_rows, strict=True):
        after = state.after(action)
        assert after.candidates == (states[row].candidates if row >= 0 else ())
