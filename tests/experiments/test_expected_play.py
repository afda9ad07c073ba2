"""Heads and play for the expected reward, through the commands."""

import json
from pathlib import Path

import pytest

from clustercoref.agents import Expectation, StringMatch
from clustercoref.envs import read_trajectory
from clustercoref.experiments import load_config, load_policy
from clustercoref.experiments.runs.models import load_detector
from clustercoref.metrics.definitions import METRICS

WHOLE_TASK = """
base: sample
policy: {drop: true, pairs: {heads: 2}}
detector: {class_path: LearnedDetector, init_args: {size: 16, heads: 2, threshold: 0.02}}
draws: 6
pretrain_epochs: 2
epochs: 1
"""


def test_one_run_holds_the_heads_and_the_way_to_play(cli, refusal):
    Path("whole.yaml").write_text(WHOLE_TASK)
    cli("train", "--config", "whole.yaml", "--out", "run")
    cli("train", "--out", "run", "--resume", "--epochs", 2)
    assert load_policy("run").expectation == Expectation(draws=6)
    assert load_detector("run", StringMatch()).threshold == 0.5

    def figures(*flags):
        return json.loads(cli("evaluate", "--model", "run", "--json", *flags).out)

    history = json.loads(Path("run/history.json").read_text())
    expected = figures("--breakdown")
    assert expected["conll"] == pytest.approx(max(epoch["dev"]["conll"] for epoch in history))
    assert expected["breakdown"]["links"]["all"]["recall"] == pytest.approx(
        expected["muc"]["recall"]
    )
    assert (
        figures("--draws", 0)["conll"] != expected["conll"] != figures("--play-for", "muc")["conll"]
    )
    given = figures("--mentions", "gold", "--breakdown")
    assert given["mentions"]["f1"] == 1
    on_offer, causes = given["breakdown"]["on_offer"]["all"], given["breakdown"]["causes"]
    assert causes["not_offered"]["missed"] <= round(on_offer["anaphors"] * (1 - on_offer["recall"]))
    dropping = ["--singletons", "drop"]
    with_draws = figures(*dropping)
    assert with_draws == figures(*dropping, "--draws", 6)
    own_muc = f"{type(METRICS['muc']).__module__}.{type(METRICS['muc']).__name__}"
    assert figures("--play-for", own_muc)["muc"] == figures("--play-for", "muc")["muc"]

    cli("inspect", "--model", "run", "--save", "played.json", "--html", "played.html")
    assert read_trajectory("played.json").agenda == "easy-first"
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("draws: 6", "draws: 0"))
    assert figures(*dropping, "--draws", 6) == with_draws
    assert "no use" in refusal("evaluate", "--model", "run", "--draws", 0, "--play-for", "b3")
    assert "with draws" in refusal("evaluate", "--model", "run", "--draws", 2, "--beam", 2)
    for path, cause in (
        ("collections.Counter", "not a Metric"),
        ("clustercoref.metrics.Metric", "abstract"),
    ):
        assert cause in refusal("evaluate", "--model", "run", "--play-for", path)
    assert "without draws" in refusal("train", "--play_for", "b3", "--out", "other")
    assert "draws must be from 0" in refusal("evaluate", "--model", "run", "--draws", -1)


def test_predict_takes_draws_for_any_model(cli, detecting_run):
    Path("text.txt").write_text("Ann lost her keys. She found them.")
    flags = ["predict", "text.txt", "--model", detecting_run, "--json", "--singletons"]
    chances = json.loads(cli(*flags, "--draws", 4).out)["probabilities"]
    assert chances and all(4 * chance in range(5) for cluster in chances for chance in cluster)


def test_a_continued_model_keeps_its_way_to_play(cli, quick):
    cli("train", *quick, "--draws", 3, "--out", "run")
    assert load_config("litbank-gold", {"start_from": "run"}).draws == 3
