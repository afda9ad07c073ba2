import json
import math
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path
from statistics import median

import pytest

from clustercoref import InputError, InputWarning, load_corpus
from clustercoref.experiments import compare, sweep
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.provenance import make_record
from clustercoref.experiments.sweeps import recipe, sweeping
from clustercoref.experiments.sweeps.plan import plan
from clustercoref.experiments.sweeps.space import Dimension
from clustercoref.experiments.sweeps.study import Study

RATES = """
base: sample
pretrain_epochs: 1
epochs: 3
best_among: learner
trials: 7
search:
  learning_rate: {low: 1e-5, high: 1e-1, log: true}
"""


def quality(rate):
    return 0.9 - 0.1 * abs(math.log10(rate) + 3)


@pytest.fixture
def pretend(cli, sample_run, monkeypatch):
    """In place of training, each look writes an epoch whose score follows the learning rate."""
    splits = [load_corpus("sample", "train")], load_corpus("sample", "dev")
    template = Run(sample_run).history[0]

    class Pretend:
        looks_left, failing, stopped, most = math.inf, (), [], 0

        def __init__(self, at_once):
            self.running = {}

        def start(self, jobs):
            for job in jobs:
                job.run.begin(job.config, make_record(job.config, *splits, None))
                self.running[job.name] = job
            Pretend.most = max(Pretend.most, len(self.running))

        def ended(self):
            Pretend.looks_left -= 1
            if Pretend.looks_left < 0:
                raise KeyboardInterrupt
            over = {name: "diverged" for name in self.running if name.endswith(Pretend.failing)}
            for name, job in self.running.items():
                if name in over:
                    continue
                number = len(job.run.history) + 1
                # Pretraining scores highest, but this search asks for the learner's best.
                score = quality(job.config.learning_rate) + number / 100 if number > 1 else 0.99
                epoch = {"epoch": number, "stage": "train" if number > 1 else "pretrain"}
                epoch["dev"] = template["dev"] | {"conll": score}
                job.run.history = [*job.run.history, template | epoch]
                job.run.weights("best").touch()
                if number >= 4:
                    over[name] = None
            self.running = {name: job for name, job in self.running.items() if name not in over}
            return over

        def stop(self, name):
            Pretend.stopped.append(self.running.pop(name).name)

        def stop_all(self):
            self.running.clear()

    monkeypatch.setattr(sweeping, "Local", Pretend)
    parse = cache(recipe.resolve_config)  # only for speed
    monkeypatch.setattr(recipe, "resolve_config", lambda settings, *_: parse(tuple(settings)))
    Path("s.yaml").write_text(RATES)
    return Pretend


def summary(result):
    return [(run.name, run.state, run.settings, run.score) for run in result.trials + result.runs]


def test_lagging_trials_are_pruned_and_the_best_runs_at_every_seed(pretend):
    Path("s.yaml").write_text(RATES + "grid: {seed: [0, 4]}")
    result = sweep("s.yaml", jobs=1)
    whole = []
    for trial in result.trials:
        own = quality(trial.settings["learning_rate"])
        lags = len(whole) >= 3 and own < median(whole)
        assert trial.state == ("pruned" if lags else "done")
        assert trial.score == pytest.approx(own + (0.02 if lags else 0.04))
        assert len(Run(trial.folder).history) == (2 if lags else 4)
        assert Run(trial.folder).config.seed == 0
        whole += [] if lags else [own]
    assert pretend.stopped == [t.name for t in result.trials if t.state == "pruned"] != []
    best = max(result.trials, key=lambda trial: trial.score)
    assert [run.name for run in result.runs] == [f"trial={best.folder.name}_seed={s}" for s in "04"]
    rates = {Run(run.folder).config.learning_rate for run in result.runs}
    assert rates == {best.settings["learning_rate"]}


def test_a_trials_score_is_that_of_its_best_weights_even_from_within_an_epoch(pretend):
    Path("s.yaml").write_text(RATES.replace("trials: 7", "trials: 1"))
    run = Run(sweep("s.yaml").trials[0].folder)
    *before, last = run.history
    run.history = [*before, last | {"checks": [{"dev": last["dev"] | {"conll": 0.97}}]}]
    assert sweep("s.yaml", dry_run=True).trials[0].score == 0.97


def test_by_default_a_trials_score_counts_its_pretraining(pretend):
    Path("s.yaml").write_text(RATES.replace("best_among: learner\ntrials: 7", "trials: 1"))
    result = sweep("s.yaml")
    assert result.trials[0].score == result.runs[0].score == 0.99


def test_a_search_that_is_interrupted_or_extended_ends_as_a_whole_one_does(pretend):
    whole = sweep("s.yaml", "whole", jobs=1)
    Path("s.yaml").write_text(RATES.replace("trials: 7", "trials: 5"))
    for pretend.looks_left in (6, 7):
        with pytest.raises(KeyboardInterrupt):
            sweep("s.yaml", "parts", jobs=1)
    Path("s.yaml").write_text(RATES)
    pretend.looks_left = math.inf
    assert summary(sweep("s.yaml", "parts", jobs=1)) == summary(whole)
    pretend.looks_left = 0  # nothing is left to train
    assert summary(sweep("s.yaml", "parts")) == summary(whole)
    assert summary(sweep("s.yaml", "parts", dry_run=True)) == summary(whole)

    with pytest.raises(InputError, match="was started with average"):
        sweep("s.yaml", "parts", {"average": 0.5})
    Path("s.yaml").write_text(RATES.replace("1e-5", "1e-6"))
    with pytest.raises(InputError, match="other ranges or choices"):
        sweep("s.yaml", "parts")
    Path("parts/trials/run/search.json").write_text("[]")
    with pytest.raises(InputError, match="is damaged"):
        sweep("s.yaml", "parts")


def test_a_failed_trial_stops_no_other_and_is_tried_again(pretend, cli):
    Path("s.yaml").write_text(RATES.replace("trials: 7", "trials: 5\nprune_after: null"))
    pretend.failing = tuple("01234")
    assert "1 of 1 runs failed" in cli("sweep", "s.yaml", "--jobs", 2, code=2).err
    pretend.failing = ("/1",)
    with pytest.warns(InputWarning, match="1 of 5 trials failed"):
        result = sweep("s.yaml", jobs=2)
    assert [trial.cause for trial in result.trials] == [None, "diverged", None, None, None]
    pretend.failing = ()
    again = sweep("s.yaml", jobs=2)
    assert [(t.state, t.settings) for t in again.trials] == [
        ("done", trial.settings) for trial in result.trials
    ]
    assert pretend.most == 2


def test_the_sampler_learns_from_scores_and_never_repeats_itself():
    study = Study([Dimension("rate", "", [1e-7, 10.0], True, True)], None, seed=0)
    scores = []
    for number in range(40):
        scores.append(quality(study.suggest()["rate"]))
        study.end(number, "done", scores[-1])
    assert median(scores[20:]) > 0.78  # random draws give 0.7

    space = [Dimension("a", "", [None, [1]]), Dimension("b", "", [1, 7], True)]
    study, drawn = Study(space, None, seed=0), set()
    for number in range(14):
        drawn.add(json.dumps(study.suggest()))
        study.end(number, "done", number / 14)
    assert len(drawn) == 14


def test_each_system_has_its_own_search_and_a_range_has_its_keys_type(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "base: sample\ngrid: {seed: [0, 1]}\nsearch: {epochs: {low: 1, high: 3}}\nvariants:\n"
        "  a:\n  b: {search: {average: {low: 0, high: 1}, epochs: [4, 5]}}"
    )
    a, b = plan(tmp_path / "s.yaml").searches
    assert [(s.name, len(s.recipes), s.trials) for s in (a, b)] == [("a", 2, 3), ("b", 2, 20)]
    assert repr([dimension.values for dimension in a.space + b.space]) == (
        "[[1, 3], [0.0, 1.0], [4, 5]]"
    )
    assert asdict(b.recipe({"average": 0.25, "epochs": 5}, 1).config).items() >= {
        ("average", 0.25),
        ("epochs", 5),
        ("seed", 1),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search: {seed: [0, 1]}", "s.yaml:1: seed cannot be searched"),
        ("search: {epochs: 3}", "epochs needs choices"),
        ("search: {epoch: [1, 2]}", "unknown key 'epoch'"),
        ("search: {epochs: {min: 1, max: 3}}", "unknown key of a range 'min'"),
        ("search: {epochs: {low: 1}}", "needs both low and high"),
        ("search: {epochs: {low: 3, high: 1}}", "needs low < high"),
        ("search: {epochs: {low: 1, high: 2.5}}", "epochs cannot be 2.5"),
        ("search: {average: {low: 0, high: 1, log: true}}", "needs 0 < low < high"),
        ("search: {average: {low: '0,1', high: 1}}", "must be a number, not '0,1'"),
        ("search: {average: {low: 0, high: 2}}", "average must be from 0 to 1"),
        ("search: {average: [{low: 0, high: 1}]}", "a range goes without brackets"),
        ("search: {average: [0.1, 1e-1]}", "two values of average give the same run"),
        ("search: {epochs: [1, 2]}\ngrid: {epochs: [1]}", "is overridden by epochs=2"),
        ("search: {epochs: [1, 2]}\ntrials: 0", "s.yaml:2: trials must be a whole number"),
        ("search: {average: {low: 0, high: 1}}\ntrials: 1000", "at most 1000"),
        ("trails: 5", "s.yaml:1: unknown key 'trails'; did you mean 'trials'?"),
        ("trials: '5'", "trials has no use without a search"),
    ],
)
def test_a_bad_search_is_refused_before_any_run(refusal, text, message):
    Path("s.yaml").write_text(text)
    assert message in refusal("sweep", "s.yaml")
    assert not Path("runs").exists()


def test_without_optuna_a_search_says_what_to_install(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    for name in ("study", "searching"):
        monkeypatch.delitem(sys.modules, f"clustercoref.experiments.sweeps.{name}", raising=False)
    Path("s.yaml").write_text(RATES)
    assert "pip install '.[search]'" in refusal("sweep", "s.yaml")


def test_a_real_search_whose_trials_stay_out_of_the_comparison(cli, quick):
    Path("s.yaml").write_text("base: sample\nsearch: {learning_rate: [0.0, 0.01]}")
    cli("sweep", "s.yaml", *quick, "--jobs", 2)
    trials = compare("runs/s/trials/run").rows
    [final] = compare("runs/s").rows
    assert len({row["f1"] for row in trials}) == 2
    assert final["f1"] == max(row["f1"] for row in trials)
    assert "learning_rate=0.01" in cli("sweep", "s.yaml", *quick, "--dry-run").out
