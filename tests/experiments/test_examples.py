"""The examples that bring a method of their own."""

import json
import runpy
import sys

import numpy as np
import pytest
import torch

from clustercoref import load_corpus, parse_brackets, write_documents
from clustercoref.agents import BatchPolicy, Lesson, StringMatch, play
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.experiments import load_policy

pytestmark = pytest.mark.usefixtures("own_files")


@pytest.mark.parametrize(
    "flags",
    [
        "--policy entity_gru.EntityGru",
        "--policy entity_gru.EntityGru --piece_size 8 --policy.pairs.all_pairs_up_to 0",
        "--learner dqn.DQN --learner.replays 2 --learner.target_every 3 --pretrain_epochs 0",
    ],
)
def test_an_example_trains_resumes_and_compares(cli, quick, flags):
    train = ["train", *quick, *flags.split()]
    cli(*train, "--out", "whole", "--label", "mine")
    cli(*train, "--out", "parts", "--label", "again", "--epochs", 1)
    early = load_policy("parts", weights="last").state_dict()
    cli("train", "--out", "parts", "--resume", "--epochs", 2)
    whole, parts = (load_policy(name, weights="last").state_dict() for name in ("whole", "parts"))
    assert all(parts[name].equal(weights) for name, weights in whole.items())
    merging = "cell.weight_hh" if "entity_gru" in flags else "pairs.pair_score.weight"
    assert not parts[merging].equal(early[merging])
    assert "again" in cli("compare", "whole", "parts", "--baseline", "mine").out


def test_the_dqn_learns_the_values_of_a_game_of_two_steps():
    class Table(BatchPolicy, torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.values = torch.nn.Parameter(torch.zeros(2, 2, 3))

        def scores(self, encoded, offers):
            return self.values[offers.current - 1, offers.counts - 1, : 1 + offers.width]

    policy, learner = Table(), runpy.run_path("dqn.py")["DQN"](1.0, 1.0, target_every=5)
    learner.build(policy)
    trainer, random = Trainer(policy, learner), np.random.default_rng(0)
    for _ in range(40):
        trainer.learn(learner, [Lesson(parse_brackets("[a]1 [b]1 [c]1"), 0, random)], 0.03)
    # B³ starts at 1/2. It can still reach 5/7 after a pass, and 1 after a merge.
    assert policy.values[0, 0, :2].tolist() == pytest.approx([3 * (5 / 7 - 0.5), 1.5], abs=0.05)


def test_a_language_model_plays(cli):
    write_documents([document := parse_brackets("[Ann]1 met [Bob]2 . [She]1 left .")], "a.brackets")
    assert (
        "CoNLL" in cli("evaluate", "--model", "language_model.Prompted", "--data", "a.brackets").out
    )
    example = sys.modules["language_model"]
    last = play(policy := example.Prompted(), document).steps[-1]
    asked = policy.tokenizer(example.prompt(last.state), return_tensors="pt")
    for action, score in enumerate(last.scores):
        answer = policy.tokenizer(str(action), return_tensors="pt").input_ids
        loss = policy.model(**asked, labels=answer).loss.item()
        assert score == pytest.approx(-loss * answer.numel(), abs=0.1)


def test_the_oracles_episodes_are_written_for_fine_tuning(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["language_model.py", "sample"])
    example = runpy.run_path("language_model.py", run_name="__main__")
    lines = map(json.loads, capsys.readouterr().out.splitlines())

    def answer(episode, scores):
        line = next(lines)
        assert episode.state.describe(context=4) in line["prompt"]
        return int(line["completion"])

    player = type("Player", (StringMatch,), {"max_candidates": example["MAX_CANDIDATES"]})()
    played = play(player, load_corpus("sample", "train")[0], choose=answer)
    assert played.episode.score == pytest.approx(1)
