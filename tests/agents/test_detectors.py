import json
from dataclasses import replace

import pytest
import spacy
import torch

from clustercoref import Document, InputError, InputWarning, load_corpus, parse_brackets
from clustercoref.agents import (
    ClarkManning,
    LearnedDetector,
    MentionPair,
    MentionRanker,
    RuleDetector,
    StringMatch,
    check_policy,
    play,
    ranking_loss,
    resolve,
)
from clustercoref.agents.core.model import attach_detector
from clustercoref.envs import ClusterMergeEnv
from clustercoref.experiments import evaluate, load_policy
from clustercoref.formats.trees import parse_bits

TOKENS = ("Ann", "fed", "her", "dog", "in", "the", "old", "barn")
TAGS = ("NNP", "VBD", "PRP$", "NN", "IN", "DT", "JJ", "NN")
TREE = """(S (NP (NNP Ann)) (VP (VBD fed) (NP (NP (PRP$ her) (NN dog))
    (PP (IN in) (NP (DT the) (JJ old) (NN barn))))))"""
DEPENDENCIES = ("2:nsubj", "0:root", "4:nmod:poss", "2:obj", "8:case", "8:det", "8:amod", "4:nmod")


def texts(document, detector):
    return {document.text(span) for span in detector(document)}


def with_detector(**arguments):
    ranker = MentionRanker()
    attach_detector(ranker, LearnedDetector(size=16, **arguments))
    return ranker


@pytest.mark.parametrize(
    "syntax", [{"parses": parse_bits(TREE, TOKENS)}, {"dependencies": DEPENDENCIES}]
)
def test_rules_find_the_widest_phrase_of_each_noun(syntax):
    document = Document("d", TOKENS, tags=TAGS, **syntax)
    wanted = {"Ann", "her", "her dog in the old barn", "the old barn"}
    assert texts(document, RuleDetector()) == wanted


def test_rules_take_a_spacy_models_entities(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "FAC", "pattern": "the old barn"}])
    nlp.to_disk(tmp_path)
    assert texts(Document("d", TOKENS), RuleDetector(str(tmp_path))) == {"her", "the old barn"}
    with pytest.raises(InputError, match="'absent' is not installed"):
        RuleDetector("absent")


def test_a_learned_detector_finds_nested_mentions_and_beats_the_rules(cli, detecting_run):
    def figures(*flags):
        return json.loads(cli("evaluate", "--data", "sample", "--json", *flags).out)

    own = figures("--model", detecting_run)
    lent = figures("--model", "string-match", "--detector", detecting_run)
    rules = figures("--model", detecting_run, "--detector", "rules")
    assert own["detector"] == lent["detector"] and own["conll"] > lent["conll"]
    assert own["detector"]["f1"] > rules["detector"]["f1"] + 0.1
    assert figures("--model", detecting_run, "--mentions", "gold")["mentions"]["f1"] == 1

    policy = load_policy(detecting_run)
    found = [policy.detector(document.without_clusters()) for document in load_corpus("sample")]
    assert any(a != b and a.start == b.start for spans in found for a in spans for b in spans)
    assert check_policy(policy) is None


def test_gold_changes_no_predicted_cluster(detecting_run, sample_dev):
    policy, document = load_policy(detecting_run), sample_dev[0]
    found = [
        resolve(policy, text, policy.detector).clusters
        for text in (document, document.with_clusters([[(0, 1), (5, 9)]]))
    ]
    assert found[0] == found[1] != ()


def test_a_filter_learns_to_drop_spurious_proposals():
    document = parse_brackets("[Ann]1 said it is sunny , so [she]1 took [a hat]2 and wore [it]2 .")
    detector = with_detector(proposals=RuleDetector(), dropout=0).detector
    optimiser = torch.optim.Adam(detector.parameters(), 0.02)
    for _ in range(60):
        optimiser.zero_grad()
        detector.loss(document).backward()
        optimiser.step()
    assert (2, 3) in RuleDetector()(document)
    assert sorted(detector(document.without_clusters())) == [(7, 8), (13, 14)]


@pytest.mark.parametrize("joint", [False, True])
def test_only_joint_training_lets_the_ranker_teach_the_detector(story, joint):
    ranker = with_detector(joint=joint, threshold=0.0001)
    ranker.loss(story).backward()
    assert (ranker.detector.score.weight.grad is not None) == joint


def test_a_spurious_mention_is_taught_to_take_no_antecedent():
    gold = parse_brackets("[a]1 b c [d]1")
    scores = torch.full((4, 5), -100.0)
    scores[[0, 1, 2, 3], [0, 0, 0, 1]] = 0
    mentions = [(0, 1), (1, 2), (2, 3), (3, 4)]
    assert ranking_loss(scores, gold, mentions) == 0
    scores[2, 2] = 100
    assert ranking_loss(scores, gold, mentions) == pytest.approx(25)


def test_a_policy_with_a_learned_detector_sees_no_gold_syntax():
    document = Document("d", TOKENS, tags=TAGS, dependencies=DEPENDENCIES)
    assert play(with_detector(), document).episode.state.document == document.without_syntax()
    assert play(StringMatch(), document).episode.state.document == document
    assert resolve(with_detector(), document) == replace(document, clusters=())


@pytest.mark.usefixtures("own_files")
def test_an_own_detector_trains_resumes_and_compares(cli, refusal, quick):
    cli("train", *quick, "--detector", "mine.Capitals", "--out", "runs/own")
    lent = ["--model", "oracle", "--detector", "mine.Capitals", "--data", "dev.brackets"]
    scores = [
        json.loads(cli("evaluate", *f, "--json").out) for f in (lent, ["--model", "runs/own"])
    ]
    assert scores[0]["detector"] == scores[1]["detector"]
    assert "predicted mentions" in cli("compare", "runs").out
    cli("train", *quick, "--out", "runs/gold")
    assert "different mentions" in refusal("compare", "runs")


@pytest.mark.parametrize("learner", ["LearningToSearch", "PPO"])
def test_a_run_with_a_detector_resumes_exactly(cli, quick, learner):
    flags = ["train", *quick, "--learner", learner, "--detector", "LearnedDetector"]
    flags += ["--detector.size", 8, "--detector.threshold", 0.001, "--detector.joint", "true"]
    cli(*flags, "--out", "whole")
    cli(*flags, "--out", "parts", "--epochs", 1)
    cli(*flags, "--out", "parts", "--resume")
    whole, parts = (load_policy(name, weights="last").state_dict() for name in ("whole", "parts"))
    assert all(whole[name].equal(parts[name]) for name in whole)


def test_a_short_text_may_be_dense_in_mentions(story):
    detector = LearnedDetector(threshold=0.0001, per_token=0.2, size=8)
    detector.build(MentionRanker())
    assert len(detector.eval().find(story)) == 10 > 0.2 * len(story.tokens)


def test_a_plain_text_agent_gives_the_environment_the_same_features_with_a_parse():
    plain = parse_brackets("[the man selling fish]1 saw [a man]2 and [fish]3")
    links = ("2:det", "5:nsubj", "2:acl", "3:obj", "0:root", "7:det", "5:obj", "9:cc", "7:conj")

    def features(agent, document):
        env = ClusterMergeEnv([document], links=agent.prepare, features=agent.features)
        return env.state.observation["features"]

    agent, parsed = ClarkManning(), replace(plain, dependencies=links)
    assert (features(agent, parsed) != features(agent, plain)).any()
    attach_detector(agent, LearnedDetector(size=8))
    assert (features(agent, parsed) == features(agent, plain)).all()


def test_evaluate_in_python_uses_the_runs_detector_as_the_command_does(cli, detecting_run):
    policy, dev = load_policy(detecting_run), load_corpus("sample", "dev")
    for mentions, flags in ((None, []), ("gold", ["--mentions", "gold"])):
        printed = json.loads(cli("evaluate", "--model", detecting_run, "--json", *flags).out)
        assert evaluate(policy, dev, mentions=mentions).as_dict() == printed
        assert ("detector" in printed) == (mentions is None)


def test_options_that_cannot_work_are_named(refusal):
    train = ("train", "--detector", "LearnedDetector")
    assert "dropout" in refusal(*train, "--detector.dropout", 2)
    assert "no weights" in refusal(*train, "--detector.proposals", "LearnedDetector")
    with pytest.warns(InputWarning, match="joint has no effect on MentionPair"):
        attach_detector(MentionPair(), LearnedDetector(joint=True))
