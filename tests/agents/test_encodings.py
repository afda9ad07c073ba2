"""An encoding is a value: no policy remembers a document, and an encoder reads it once."""

import copy
import gc
import weakref
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from clustercoref import InputError, Span, agents, parse_brackets
from clustercoref.agents import (
    BatchPolicy,
    ClarkManning,
    EndToEnd,
    HashedEncoder,
    LearnedDetector,
    Learner,
    LearningToSearch,
    Lesson,
    LstmEncoder,
    PairNetwork,
    PrunedSpans,
    Resolver,
    Supervised,
    Update,
    check_policy,
    play,
    record,
    resolve,
    score_matrix,
)
from clustercoref.agents.core.encoding import encode_document
from clustercoref.agents.core.loop import roll_out, sampler
from clustercoref.agents.core.model import attach_detector
from clustercoref.agents.encoders.mixing import mixed
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.agents.networks.dropout import Dropout
from clustercoref.agents.networks.segments import max_and_mean, reduce_rows
from clustercoref.envs import ClusterMergeEnv
from clustercoref.experiments import evaluate, load_policy

NAMES = "ClarkManning MentionRanker MentionPair FeedForwardRanker EndToEnd"


@pytest.mark.parametrize("name", NAMES.split())
def test_an_earlier_documents_states_keep_their_scores(sample_dev, name):
    policy = getattr(agents, name)()
    with agents.evaluating(policy):
        before = dict(vars(policy))
        first, _ = (play(policy, document) for document in sample_dev[:2])
        for step, row in zip(first.steps, score_matrix(policy, first.states), strict=True):
            assert row[: len(step.scores)].tolist() == pytest.approx(step.scores, abs=0.01)
        assert vars(policy) == before


def test_states_can_be_scored_after_a_step_and_by_another_policy(story):
    agent, other = ClarkManning().eval(), ClarkManning().eval()
    states, optimiser, losses = (
        play(agent, story).states,
        torch.optim.SGD(agent.parameters(), 0.01),
        [],
    )
    for again in (False, True, True):
        loss = -score_matrix(agent, states, again).log_softmax(1)[:, 0].mean()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[0] > losses[1] > losses[2]
    own = play(other, story).steps[0].scores
    assert score_matrix(other, states)[0, :2].tolist() == pytest.approx(own, abs=1e-4)


def test_an_override_that_play_would_ignore_is_refused():
    with pytest.raises(InputError, match="Eager defines action_scores, which play never calls"):

        class Eager(ClarkManning):
            def action_scores(self, state):
                return [0]


def test_a_lessons_document_carries_its_encoding_until_the_next_step(story):
    agent, seen = ClarkManning(), []

    class Twice(Learner):
        def updates(self, policy, lesson):
            played = lesson.roll_out(policy)
            for _ in range(2):
                seen.append(policy.encoded_for_loss(lesson.document)[1] is played.encoded)
                yield Update(policy.loss(lesson.document))

    Trainer(agent, Twice()).learn(Twice(), [Lesson(story, 0, np.random.default_rng(0))], 0.001)
    assert seen == [True, False]


def test_a_policy_is_handed_no_gold_and_nothing_outlives_its_play(story):
    handed = []

    class Watching(ClarkManning):
        def encode(self, document, mentions):
            assert document == story.without_clusters() and not document.mentions
            handed.append(weakref.ref(document.outputs[self.pairs.encoder]))
            return super().encode(document, mentions)

    attach_detector(policy := Watching(), LearnedDetector(threshold=1e-4, joint=True))
    resolve(policy, story)
    gc.collect()
    assert [output() for output in handed] == [None]


def test_a_policy_can_change_the_text_that_it_is_handed(story):
    class Prompted(ClarkManning):
        def encode(self, document, mentions):
            longer = replace(document, tokens=("p",) * 9 + document.tokens, sentences=())
            return super().encode(longer, tuple(Span(a + 9, b + 9) for a, b in mentions))

    assert len(play(Prompted(), story).steps) == len(story.mentions) - 1


def test_a_model_that_drops_mentions_predicts_and_reports_its_detector_whole(story):
    attach_detector(policy := ClarkManning(drop=True), LearnedDetector(threshold=1e-4))
    result = evaluate(policy, [story])
    alone = evaluate(agents.StringMatch(), [story], mentions=policy.detector.eval())
    assert result.detector == alone.detector
    assert len(result.documents[0].mentions) < len(alone.documents[0].mentions)
    found = Resolver(policy).predict(story, singletons=True)
    assert found.document.clusters == result.documents[0].clusters


def test_environments_that_share_an_agent_encode_once_each(sample_dev):
    agent, calls = ClarkManning().eval(), []
    envs = [
        ClusterMergeEnv([d], links=agent.prepare, features=agent.features) for d in sample_dev[:2]
    ]
    agent.pairs.register_forward_hook(lambda *_: calls.append(1))
    for env in envs:
        env.reset()
    for _, env in product(range(5), envs):
        env.step(1)
    assert len(calls) == 2
    assert copy.deepcopy(envs[0]).step(0)[1] == 0


@pytest.mark.parametrize("system", ["agent", "end-to-end"])
def test_a_model_reads_a_document_once_per_use(story, system):
    encoder, calls = HashedEncoder(), []
    if system == "agent":
        policy, detector = (
            ClarkManning(PairNetwork(encoder)),
            LearnedDetector(threshold=1e-4, joint=True),
        )
    else:
        policy, detector = EndToEnd(LstmEncoder(encoder)), PrunedSpans()
    encoder.register_forward_hook(lambda *_: calls.append(1))
    attach_detector(policy, detector)
    lesson = Lesson(story, 0, np.random.default_rng(0))
    for use in (
        lambda: resolve(policy, story),
        lambda: record(policy, story),
        lambda: Resolver(policy).predict("Ann lost her keys."),
        lambda: Trainer(policy, Supervised()).learn(Supervised(), [lesson], 0.001),
        lambda: Trainer(policy, Supervised()).learn(LearningToSearch(), [lesson], 0.001),
    ):
        calls.clear()
        use()
        assert len(calls) == 1


def test_play_resolve_and_record_use_the_models_detector(detecting_run, sample_dev):
    policy, document = load_policy(detecting_run), sample_dev[0]
    found = evaluate(policy, [document]).documents[0]
    assert found.mentions != document.mentions
    assert play(policy, document).document == resolve(policy, document) == found
    assert record(policy, document).mentions == found.mentions
    assert resolve(policy, document, "gold").mentions == document.mentions


@pytest.mark.parametrize("agenda", ["left-to-right", "best-first"])
def test_a_batch_of_documents_gives_what_each_gives_alone(sample_run, sample_dev, agenda):
    policy = load_policy(sample_run)
    policy.agenda, documents = agenda, [parse_brackets("#document none\nYes ."), *sample_dev]
    assert evaluate(policy, documents, unlabelled="score").documents == [
        resolve(policy, d) for d in documents
    ]


class Trap(BatchPolicy):
    """Its likelier first action, pass, leaves it undecided; after a merge it is sure."""

    def scores(self, encoded, offers):
        scores = np.zeros(offers.action_mask.shape)
        scores[:, 0] = np.where(offers.anaphors[:, 0] == 1, 0.2, 9 * (offers.counts == 1))
        return scores


def test_beam_search_finds_the_likeliest_episode():
    document = parse_brackets("[a]1 [b]2 [c]3")
    assert len(resolve(Trap(), document).clusters) == 3
    assert resolve(Trap(), document, beam=2).clusters == (((0, 1), (1, 2)), ((2, 3),))


def test_a_policy_can_look_ahead_in_play_and_in_a_batch(story):
    class Tidy(BatchPolicy):
        """Prefers the action after which the fewest merges are on offer."""

        max_candidates = 3

        def scores(self, encoded, offers):
            actions = np.arange(1 + offers.width) * offers.action_mask
            games = offers.fork().select(np.arange(len(offers)).repeat(1 + offers.width))
            games.step(actions.ravel())
            return -games.offers.counts.reshape(actions.shape)

    assert check_policy(Tidy(), [story]) is None
    assert play(Tidy(), story).steps[0].scores.tolist() == [-2, -1]


def test_the_pooling_kernels_are_torchs_own():
    table = torch.randn(9, 5).relu().requires_grad_()  # with ties
    rows, counts, given = torch.randint(9, (12,)), torch.tensor([1, 6, 5]), torch.randn(3, 10)
    ours = max_and_mean(table, rows, counts)
    theirs = torch.cat([reduce_rows(table, rows, counts, mode) for mode in ("max", "mean")], 1)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(out, table, given) for out in (ours, theirs)))
    with pytest.raises(IndexError):
        max_and_mean(table, rows + 9, counts)


def test_summing_pools_alike_with_and_without_gradients():
    given = 9 * torch.randn(9, 5), torch.randint(9, (12,)), torch.tensor([1, 6, 5])
    with torch.no_grad():
        without = agents.SummingPooling().over(*given)
    torch.testing.assert_close(agents.SummingPooling().over(*given), without)


def test_the_mixing_kernels_are_torchs_own():
    layers, offsets = np.random.default_rng(0).normal(size=(3, 9, 40)).astype("f2"), [8, 0, 0, 3]
    means, weights = torch.randn(3, 1, 40), torch.randn(3, 1, 40, requires_grad=True)
    ours, given = mixed(layers, np.array(offsets), means, weights), torch.randn(4, 40)
    theirs = ((torch.tensor(layers)[:, offsets] - means) * weights).sum(0)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(s, weights, given) for s in (ours, theirs)))
    with pytest.raises(IndexError):
        mixed(layers, np.array([9]), means, weights)


def test_mixing_reads_every_float16_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)[None, None]
    read = mixed(halves, np.array([0]), torch.zeros(halves.shape), torch.ones(halves.shape))
    assert np.array_equal(read, halves[0], equal_nan=True)


@pytest.mark.parametrize("gradients", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [{}, {"pooling": agents.SummingPooling()}, {"cluster_size": 0}, {"agenda": "best-first"}],
)
def test_a_merge_scores_u_times_r_c(sample_dev, arguments, gradients):
    agent = ClarkManning(pass_bias=0.5, **arguments).eval()
    torch.nn.init.normal_(agent.u)
    documents = [encode_document(agent, document) for document in sample_dev[:2]]
    played = roll_out(documents, 2, sampler(np.random.default_rng(0)))
    encoded, offers = played.encoded, played.offers
    with torch.set_grad_enabled(gradients):
        scores = agent.scores(encoded, offers)
    merges, mask = agent.cluster_pair_vectors(encoded, offers) @ agent.u, offers.merge_mask.copy()
    torch.testing.assert_close(scores[:, 1:][mask], merges[mask])
    torch.testing.assert_close(scores[:, 0], encoded.passing(offers) @ agent.pass_weights + 0.5)


@pytest.mark.parametrize("arguments", [{}, {"heads": 3, "dialogue": True}])
def test_pairs_have_the_same_vectors_with_and_without_gradients(story, arguments):
    network = PairNetwork(**arguments).eval()
    with torch.no_grad():
        without = network(story, story.mentions).pairs
    torch.testing.assert_close(network(story, story.mentions).pairs, without)


def test_a_sampled_gradient_is_right_on_average():
    document = parse_brackets(" ".join(f"[w{i % 7}]{i % 5}" for i in range(90)))
    network = PairNetwork(None, 8, 4, 8, 4, dropout=0)

    def gradient(share):
        network.gradient_share = share
        loss = agents.ranking_loss(
            network(document, document.mentions).antecedent_scores(), document
        )
        return torch.autograd.grad(loss, network.from_pair.weight)[0]

    exact, draws = gradient(1), torch.stack([gradient(0.1) for _ in range(100)])
    assert (draws.mean(0) - exact).norm() < 0.25 * (draws[0] - exact).norm()


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.3)(torch.ones(301, 333))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.max() == pytest.approx(1 / 0.7, abs=1e-4)


@pytest.mark.parametrize("layer", ["pairs.from_pair", "from_clusters"])
def test_play_calls_a_layer_that_has_a_hook(story, layer):
    policy = ClarkManning().eval()
    policy.u.data.normal_()
    before = play(policy, story).steps[0].scores
    policy.get_submodule(layer).register_forward_hook(lambda _, given, output: output + 1)
    assert abs(play(policy, story).steps[0].scores[1] - before[1]) > 0.01


def test_a_pooling_that_does_not_fit_the_weights_is_refused(story):
    policy = ClarkManning(pooling=agents.MaxPooling())
    policy.pooling = agents.MaxMeanPooling()
    with pytest.raises(InputError, match="pooling replaced"):
        play(policy, story)
