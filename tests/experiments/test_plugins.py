import json
import runpy
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from clustercoref.agents import PairNetwork, check_policy
from clustercoref.experiments import load_policy
from clustercoref.experiments.config.classes import import_class
from clustercoref.experiments.runs.folder import Run

pytestmark = pytest.mark.usefixtures("own_files")
POOLED = ["--policy", "trainable_policy.Pooled"]


def conll(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "--json").out)["conll"]


def test_a_rule_policy_takes_its_own_arguments(cli):
    rule = ["--model", "rule_policy.SameWords", "--data", "sample"]
    assert conll(cli, *rule) == conll(cli, "--model", "string-match", "--data", "sample")
    assert conll(cli, *rule, "--policy.threshold", 2) < conll(cli, *rule)


def test_a_policy_without_weights_makes_a_run_too(cli):
    cli("train", "--policy", "mine.SameWords", "--out", "run")
    assert Run("run").finished()
    direct = conll(cli, "--model", "mine.SameWords", "--data", "sample")
    never = ["--model", "rule_policy.SameWords", "--data", "sample", "--policy.threshold", 2]
    assert conll(cli, "--model", "run") == direct > conll(cli, *never)


@pytest.mark.parametrize(
    "learner", ["LearningToSearch", "Reinforce", "PPO", "RewardRescaling", "Supervised"]
)
def test_an_own_policy_trains_resumes_and_loads(cli, quick, learner):
    flags = ["train", *quick, *POOLED, "--policy.temperature", 0.5, "--learner", learner]
    cli(*flags, "--out", "whole")
    cli(*flags, "--out", "parts", "--epochs", 1)
    early = load_policy("parts", weights="last").weights
    cli(*flags, "--out", "parts", "--resume")
    whole, parts = (load_policy(name, weights="last") for name in ("whole", "parts"))
    assert parts.pooling.temperature == 0.5
    assert parts.weights.equal(whole.weights) and not parts.weights.equal(early)


def test_an_own_policy_starts_from_a_saved_ranker(cli, refusal, quick):
    cli("train", *quick, "--policy", "MentionRanker", "--learner", "Supervised", "--out", "ranker")
    frozen = ["--pretrain_epochs", 0, "--learning_rate", 0, "--seed", 1]
    cli("train", *quick, *POOLED, *frozen, "--init", "ranker", "--out", "run")
    ranker, mine = (load_policy(name).pairs.state_dict() for name in ("ranker", "run"))
    assert all(mine[name].equal(tensor) for name, tensor in ranker.items())
    assert "does not fit" in refusal("train", "--init", "ranker", "--policy.pairs.size", 5)


def test_an_own_pooling_encoder_learner_and_reward_together(cli, quick):
    flags = """--policy.pooling trainable_policy.SoftMaximum --policy.pooling.temperature 2
        --policy.pairs.encoder mine.Lengths --policy.pairs.encoder.size 6
        --learner mine.Scaled --learner.factor 3 --reward own_reward.PairF --reward.beta 0.5"""
    cli("train", *quick, *flags.split(), "--out", "run")
    agent, history = load_policy("run"), Run("run").history
    assert (agent.pooling.temperature, agent.pairs.encoder.size) == (2, 6)
    assert history[-1]["train"]["factor"] == 3
    assert conll(cli, "--model", "run", "--weights", "last") == history[-1]["dev"]["conll"]


def test_an_own_reward_is_the_one_that_training_gets(cli, quick):
    returns = set()
    for beta in (0.5, 2):
        cli("train", *quick, "--reward", "own_reward.PairF", "--reward.beta", beta, "--out", beta)
        returns.add(Run(str(beta)).history[-1]["train"]["return"])
    assert len(returns) == 2


def test_the_example_policies_keep_the_contract():
    assert check_policy(import_class("rule_policy.SameWords")()) is None
    assert check_policy(import_class("trainable_policy.Pooled")(PairNetwork())) is None


def test_someone_elses_run_imports_only_what_the_user_names(cli, refusal, quick):
    cli("train", *quick, *POOLED, "--out", "mine")
    shutil.copytree("mine", "theirs")
    del sys.modules["trainable_policy"]
    assert "--allow trainable_policy.Pooled" in refusal("evaluate", "--model", "theirs")
    assert "--allow" in refusal("train", "--out", "theirs", "--resume")
    assert "trainable_policy" not in sys.modules
    allowed = conll(cli, "--model", "theirs", "--allow", "trainable_policy.Pooled")
    assert allowed == conll(cli, "--model", "mine")


def test_stock_maskable_ppo_learns_to_beat_passing(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["maskable_ppo.py"])
    runpy.run_path(str(Path("maskable_ppo.py")), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()[1:]
    passing, learned = (float(line.split("B³ F1 ")[1].split(",")[0]) for line in lines)
    assert learned > passing + 10


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--policy faulty.Typo", "faulty.py:10: AttributeError"),
        ("--policy broken.Policy", "broken.py:2: NameError"),
        ("--policy faulty.NoModule", "NoModule.layer has weights that would be neither"),
        ("--policy faulty.Pairs", "links must be (anaphor, antecedent, score)"),
        ("--policy faulty.ShortRows", "ShortRows.scores gave"),
        ("--policy.pooling faulty.NoPool", "NoPool must define pool or forward"),
        ("--policy.pooling maxpooling", "did you mean 'MaxPooling'?"),
        ("--learner ppo", "did you mean 'PPO'?"),
    ],
)
def test_a_mistake_in_an_own_class_gets_one_message(cli, quick, flags, message):
    Path("broken.py").write_text("import os\nundefined")
    assert message in cli("train", *quick, *flags.split(), code=2).err.splitlines()[-1]


def test_the_traceback_is_there_on_request(cli, monkeypatch):
    monkeypatch.setenv("CLUSTERCOREF_TRACEBACK", "1")
    with pytest.raises(AttributeError, match="candidate"):
        cli("evaluate", "--model", "faulty.Typo", "--data", "sample")


def test_a_trained_agent_can_give_the_environment_its_links_and_features(sample_run):
    agent = load_policy(sample_run)
    env = gym.make("ClusterMerge-v0", links=agent.prepare, features=agent.features)
    check_env(env.unwrapped, skip_render_check=True)
    assert env.observation_space["features"].shape[1] == len(agent.u)


def test_a_configs_detector_replaces_that_of_the_policys_class(cli):
    Path("finding.py").write_text(
        "from clustercoref.agents import MentionDetector, StringMatch\n"
        "class Nothing(MentionDetector):\n"
        "    def find(self, document): return []\n"
        "class Finding(StringMatch):\n"
        "    detector = Nothing()\n"
    )
    cli("train", "--policy", "finding.Finding", "--detector", "RuleDetector", "--out", "run")
    assert Run("run").history[-1]["dev"]["conll"] == conll(cli, "--model", "run") > 0
