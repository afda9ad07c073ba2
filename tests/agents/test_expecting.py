"""Playing for the reward that a policy expects against its own draws."""

import numpy as np
import pytest

from clustercoref import Document, InputError, parse_brackets
from clustercoref.agents import BatchPolicy, Expectation, Resolver, record, resolve
from clustercoref.agents.core.consensus import SURE, agreed_links
from clustercoref.agents.core.drawing import agreement, clusters_of, draw
from clustercoref.agents.core.encoding import encode_document
from clustercoref.envs import read_trajectory, write_trajectory
from clustercoref.experiments import evaluate
from clustercoref.experiments.inspection.breakdown import breakdown
from clustercoref.metrics import score_clusters
from clustercoref.metrics.definitions import METRICS

TEXT = parse_brackets("[a]1 [b]1 [c]1 [d]2 [e]3")


class Believing(BatchPolicy):
    """Each mention's chances: of no antecedent, of each earlier mention, and perhaps of drop."""

    max_candidates = 4

    def __init__(self, links, alone, dropped=None, **expectation):
        self.links, self.alone, self.dropped = links, np.log(alone), dropped
        self.drop = dropped is not None
        self.expectation = Expectation(**expectation) if expectation else None

    def links_of(self, encoded):
        return [(i, j, np.log(chance)) for (i, j), chance in self.links.items()]

    def scores(self, encoded, offers):
        columns = [self.alone[offers.current], offers.link_scores]
        if self.drop:
            columns.append(np.log(np.array(self.dropped) + 1e-30)[offers.current])
        return np.column_stack(columns)


def numbered(document):
    return sorted([span.start for span in cluster] for cluster in document.clusters)


def torn(**expectation):
    links = {(1, 0): 0.3, (2, 1): 0.3, (4, 0): 0.3, (4, 3): 0.45}
    return Believing(links, [1, 0.7, 0.7, 1, 0.25], [0, 0, 0, 0.9, 0], **expectation)


def test_draws_follow_the_policys_probabilities():
    drawn = draw(encode_document(torn(), TEXT), 1000, seed=0)
    assert (drawn[:, 1] == drawn[:, 0]).mean() == pytest.approx(0.3, abs=0.05)
    assert (drawn[:, 3] < 0).mean() == pytest.approx(0.9 / 1.9, abs=0.05)
    assert (drawn[:, :3] >= 0).all()


@pytest.mark.parametrize(("mentions", "share"), [(500, 0.75), (4000, 0.9)])
def test_a_long_texts_draws_are_sharper(mentions, share):
    policy = Believing({(i, i - 1): 0.75 for i in range(1, 101)}, np.full(mentions, 0.25))
    drawn = draw(encode_document(policy, parse_brackets("[a]1 " * mentions)), 40, seed=0)
    assert (drawn[:, 1:101] == drawn[:, :100]).mean() == pytest.approx(share, abs=0.02)


def test_it_keeps_a_link_that_greedy_play_gives_up_for_a_doubtful_mention():
    links, alone = {(2, 0): 0.48, (2, 1): 0.5}, [1, 0.52, 0.02]
    text, dropped = parse_brackets("[a]1 [b]2 [c]1"), [0, 0.48, 0]
    assert numbered(resolve(Believing(links, alone, dropped), text)) == [[0], [1, 2]]
    expecting = Believing(links, alone, dropped, draws=400)
    assert [0, 2] in numbered(resolve(expecting, text))


@pytest.mark.parametrize("reward", ["b3", "conll", "lea", METRICS["muc"]])
def test_a_score_is_the_scorers_mean_change_over_the_draws(reward):
    policy = torn(draws=20, reward=reward, seed=3)
    golds = [clusters_of(labels) for labels in draw(encode_document(policy, TEXT), 20, seed=3)]

    def mean_f1(state):
        every = [score_clusters(gold, state.clusters) for gold in golds]
        name = reward if isinstance(reward, str) else "muc"
        return np.mean([one.conll if name == "conll" else one[name].f1 for one in every])

    played = record(policy, TEXT, sample=1)  # off its own best path too
    assert played.agenda == "easy-first" and any(step.action for step in played.steps)
    for step, state in zip(played.steps, played.states, strict=True):
        for action in step.actions:
            change = mean_f1(state.after(action)) - mean_f1(state)
            if action == step.drop_action and step.mention != 3:  # every draw keeps the others
                change = min(change, 0)
            is_ruled_out = step.scores[0] == -np.inf and not step.link(action)
            assert step.scores[action] == pytest.approx(-np.inf if is_ruled_out else 5 * change)


def test_the_gold_and_the_other_documents_change_nothing():
    policy, other = torn(draws=5), parse_brackets("#document other\n[a]1 [b]2 [c]3 [d]1 [e]1")
    ours, theirs = record(policy, TEXT), record(policy, other)
    assert [step.scores for step in ours.steps] == [step.scores for step in theirs.steps]
    found = evaluate(policy, [other, TEXT]).documents
    assert numbered(found[0]) == numbered(found[1]) == numbered(resolve(policy, TEXT))
    reseeded = record(torn(draws=5, seed=1), TEXT)
    assert [step.scores for step in reseeded.steps] != [step.scores for step in ours.steps]


def test_a_policy_without_drop_keeps_every_mention():
    policy = Believing({(1, 0): 0.5}, [1, 0.5, 1, 1, 1], draws=8)
    assert resolve(policy, TEXT).mentions == TEXT.mentions


@pytest.mark.parametrize("drop", [None, [0.5]])
@pytest.mark.parametrize("mentions", [[], [(0, 1)]])
def test_next_to_no_mentions(mentions, drop):
    policy = Believing({}, [1], drop, draws=40)
    found = resolve(policy, Document("d", ["a"]), lambda _: mentions)
    assert list(found.mentions) == mentions


def test_agreement_is_with_the_entity_that_most_of_the_cluster_has():
    drawn = np.array([[0, 0, 0, 3, 4], [0, 1, 1, -1, 1], [0, 1, -1, 3, -1], [-1, 1, 2, 1, 4]])
    shares = agreement(np.array([2, 2, 2, 3, -1]), drawn)
    assert shares.tolist() == [0.5, 0.75, 0.5, 0.75, 0]


def test_a_predictions_probabilities_are_the_draws_agreement():
    policy = Believing({(1, 0): 0.8}, [1, 0.2, 0.7], [0, 0, 0.3], draws=1000)
    found = Resolver(policy).predict("a b c", mentions=[(0, 1), (2, 3), (4, 5)], singletons=True)
    chances = [[mention.probability for mention in cluster] for cluster in found.clusters]
    assert chances == [pytest.approx([1, 0.8], abs=0.04), pytest.approx([0.7], abs=0.04)]


@pytest.mark.parametrize(
    "wrong",
    [{"draws": 0}, {"draws": 2.5}, {"seed": -1}, {"reward": "f1"}, {"singletons": "some"}],
)
def test_a_wrong_expectation_is_refused(wrong):
    with pytest.raises(InputError):
        Expectation(**wrong)


def test_sure_links_follow_whole_clusters_and_doubtful_ones_their_first_mentions():
    """Most draws have 2 with 3, but few have it with the rest of the cluster of 3."""
    drawn = np.array([[0, 0, 2, 0, 4]] * 4 + [[0, 0, 2, 2, -1]] * 2 + [[0, 0, 0, 0, -1]] * 2)
    links = [link for link in agreed_links(drawn) if link.anaphor != link.antecedent]
    assert {link[:2] for link in links if link.score == SURE} == {(1, 0), (3, 1), (3, 0)}
    assert [link for link in links if link.score != SURE] == [(2, 0, 0.5), (2, 0, 0.25)]


@pytest.mark.parametrize("reward", ["b3", "lea", "conll"])
def test_a_large_entity_is_not_left_in_parts(reward):
    """Between two of its single mentions, the expected change in B³ is below zero."""
    size = 300
    links = {(i, 0): 0.85 for i in range(1, size)}
    policy = Believing(links, [1] + [0.15] * (size - 1), draws=16, reward=reward)
    found = resolve(policy, parse_brackets("[a]1 " * size))
    assert len(found.clusters) == 1


def test_a_recorded_probability_is_the_share_of_the_draws_that_the_action_suits(tmp_path):
    policy = Believing({(1, 0): 0.8}, [1, 0.2, 0.7], [0, 0, 0.3], draws=1000)
    write_trajectory(record(policy, parse_brackets("[a]1 [b]1 [c]2")), tmp_path / "played.json")
    steps = {step.mention: step for step in read_trajectory(tmp_path / "played.json").steps}
    assert steps[1].probabilities[:2] == pytest.approx([0.2, 0.8], abs=0.04)
    assert steps[2].probabilities[-1] == pytest.approx(0.3, abs=0.04)
    sampled = record(policy, parse_brackets("[a]1 [b]1 [c]2"), sample=0).steps
    assert [step.probabilities[1] for step in sampled if step.mention == 1] == [1]


def test_a_forced_action_takes_only_its_own_mention_from_a_sure_cluster():
    links = {(i, i - 1): 0.999 for i in range(1, 5)}
    policy = Believing(links, [1] + [0.001] * 4, [0] * 5, draws=4)
    dropped, passed = (record(policy, TEXT, force={2: action}).clusters for action in (9, 0))
    assert [[span.start for span in cluster] for cluster in dropped] == [[0, 1, 3, 4]]
    assert [[span.start for span in cluster] for cluster in passed] == [[0, 1, 3, 4], [2]]


def test_a_mention_that_the_draws_merge_wrongly_does_not_count_as_passed():
    """Its cluster is later offered the right one, and passes."""
    links, text = {(2, 1): 0.7, (2, 0): 0.3}, parse_brackets("[a]1 [b]2 [c]1")
    causes = breakdown(Believing(links, [1, 1, 1e-9], draws=200), [text])["causes"]
    assert (causes["passed"]["missed"], causes["chose_wrongly"]["missed"]) == (0, 1)
