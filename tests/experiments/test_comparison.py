import csv
import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from clustercoref import load_corpus, write_documents
from clustercoref.agents import RandomPolicy, resolve
from clustercoref.experiments.evaluation.comparison.bootstrap import Estimate, resampled_scores
from clustercoref.metrics.scores import count


def rule_run(cli, out, policy="StringMatch", *flags):
    cli("train", "--policy", policy, "--out", f"runs/{out}", *flags)


def table(cli, *flags):
    return list(csv.DictReader(cli("compare", "runs", "--format", "csv", *flags).out.splitlines()))


def test_means_and_differences_are_those_of_evaluate(cli, quick):
    for seed in range(2):
        for agenda in ("left-to-right", "easy-first"):
            out = f"runs/{agenda}{seed}"
            cli("train", *quick, "--seed", seed, "--policy.agenda", agenda, "--out", out)
    first, second = table(cli, "--baseline", "policy.agenda=left-to-right", "--curves", "c.svg")
    assert (second["system"], second["runs"]) == ("policy.agenda=easy-first", "2")
    means = [
        fmean(json.loads(cli("evaluate", "--model", run, "--json").out)["conll"] for run in runs)
        for runs in (Path("runs").glob("left*"), Path("runs").glob("easy*"))
    ]
    assert [float(first["f1"]), float(second["f1"])] == pytest.approx(means)
    assert float(second["difference"]) == pytest.approx(means[1] - means[0])
    assert float(first["f1_low"]) < means[0] < float(first["f1_high"])
    assert "<svg" in Path("c.svg").read_text()


def test_intervals_are_paired_and_cover_seeds_and_documents(sample_dev):
    def counts(seed, documents=sample_dev):
        found = [resolve(RandomPolicy(seed), document) for document in documents]
        return [
            count(a.clusters, b.clusters, "keep") for a, b in zip(documents, found, strict=True)
        ]

    def width(by_seed):
        _, low, high = Estimate.of(resampled_scores([{0: by_seed}], "conll")[0])
        return high - low

    one, twin = resampled_scores([{0: {0: counts(0), 1: counts(1)}}] * 2, "conll")
    assert Estimate.of(one - twin) == (0, 0, 0)
    assert width({0: counts(0, sample_dev[:1])}) == 0
    assert width({0: counts(0)}) > 0.01
    assert width({seed: counts(seed, sample_dev[:1]) for seed in range(3)}) > 0.01


def test_runs_that_cannot_be_paired_are_refused(cli, refusal):
    rule_run(cli, "a")
    rule_run(cli, "b", "RandomPolicy", "--data.singletons", "drop")
    assert "different singleton settings" in refusal("compare", "runs/a", "runs/b")

    dev = load_corpus("sample", "dev")
    write_documents(dev, "all.jsonl")
    write_documents([d.with_clusters(d.clusters[1:]) for d in dev], "fewer.jsonl")
    write_documents(load_corpus("sample", "train"), "train.jsonl")
    own = ["--data.train", "train.jsonl", "--data.dev"]
    rule_run(cli, "c", "StringMatch", *own, "all.jsonl")
    rule_run(cli, "d", "RandomPolicy", *own, "fewer.jsonl")
    assert "different corpora" in refusal("compare", "runs/a", "runs/c")
    assert "documents and mentions" in refusal("compare", "runs/c", "runs/d")

    shutil.copytree("runs/a", "runs/copy")
    assert "same config, data and seed" in refusal("compare", "runs/a", "runs/copy")


@pytest.mark.parametrize(
    ("format", "shown"),
    [
        ("table", r"=1|[b]&_%\x1b"),
        ("csv", r"'=1|[b]&_%\x1b"),
        ("markdown", r"=1\|\[b\]\&\_%\\x1b"),
        ("latex", r"=1\textbar{}{[}b]\&\_\%\textbackslash{}x1b"),
    ],
)
def test_a_name_stays_text_and_the_setting_is_named(cli, format, shown):
    Path("c.yaml").write_text('label: "=1|[b]&_%\\e"')
    rule_run(cli, "a", "StringMatch", "--config", "c.yaml")
    out = cli("compare", "runs", "--format", format, "--split", "test").out
    assert shown in out
    assert "CoNLL F1 on sample test" in out and "singletons kept" in out and "one seed" in out


def test_other_training_data_is_not_taken_for_another_fold(cli, refusal, quick):
    write_documents(load_corpus("sample", "train"), "all.jsonl")
    rule_run(cli, "few", "StringMatch", *quick)
    rule_run(cli, "all", "StringMatch", *quick, "--data.train", "all.jsonl")
    assert "are both scored on 'winter-coat'" in refusal("compare", "runs")


def test_seeds_stay_one_system_across_releases_and_their_own_starting_runs(cli, quick):
    for seed in (0, 1):
        flags = [*quick, "--pretrain_epochs", 0, "--epochs", 1, "--seed", seed]
        cli("train", *flags, "--out", f"start{seed}")
        cli("train", *flags, "--init", f"start{seed}", "--out", f"runs/{seed}")
    config = Path("runs/0/config.yaml")
    assert "    cluster_size: 32\n" in config.read_text()
    config.write_text(config.read_text().replace("    cluster_size: 32\n", ""))
    assert [row["runs"] for row in table(cli)] == ["2"]
