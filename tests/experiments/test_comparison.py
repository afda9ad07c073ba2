import csv
import json
import shutil
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure

from clustercoref import InputError, load_corpus, write_documents
from clustercoref.agents import RandomPolicy, resolve
from clustercoref.experiments import compare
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


@pytest.fixture
def halves(cli, sample_dev):
    """The flags of own train and test files, beside two files with no document in common."""
    write_documents(sample_dev[:3], "one.jsonl")
    write_documents(sample_dev[3:], "two.jsonl")
    for split in ("train", "test"):
        write_documents(load_corpus("sample", split), f"{split}.jsonl")
    return ["--data.train", "train.jsonl", "--data.test", "test.jsonl"]


@pytest.mark.parametrize("split", ["dev", "test"])
@pytest.mark.parametrize("own", [True, False])
def test_runs_with_different_dev_files_are_not_pooled(cli, refusal, halves, split, own):
    for seed, dev in enumerate(("one.jsonl", "two.jsonl")):
        rule_run(cli, seed, "StringMatch", *halves * own, "--data.dev", dev, "--seed", seed)
    assert "different dev data" in refusal("compare", "runs", "--split", split)


def test_folds_of_ones_own_files_are_pooled(cli, halves):
    for train, dev in (("one", "two"), ("two", "one")):
        files = ["--data.train", f"{train}.jsonl", "--data.dev", f"{dev}.jsonl"]
        rule_run(cli, dev, "StringMatch", *files)
    [row] = compare("runs").rows
    assert row["data"] == f"{Path('one.jsonl').resolve()} and {Path('two.jsonl').resolve()}"
    assert (row["runs"], row["documents"]) == (2, len(load_corpus("sample", "dev")))


def test_the_data_is_named_as_it_was_scored(cli, halves, sample_dev):
    rule_run(cli, "a", "StringMatch", "--data.dev", "one.jsonl")
    assert f"F1 on {Path('one.jsonl').resolve()} (3 documents)" in cli("compare", "runs").out
    assert "F1 on sample test" in cli("compare", "runs", "--split", "test").out
    write_documents(sample_dev[:2], "one.jsonl")
    _, out, err = cli("compare", "runs")
    assert "one.jsonl, changed since training (2 documents)" in out and "has changed" in err


def test_each_corpus_and_metric_has_the_figure_of_evaluate(cli, halves):
    rule_run(cli, "a", "StringMatch")
    rule_run(cli, "b", "Oracle", *halves, "--data.dev", "one.jsonl")
    flags = ["--split", "test", "--data", "sample", "--data", "two.jsonl", "--singletons", "drop"]
    rows = table(cli, *flags, "--metric", "muc,lea", "--metric", "conll")
    assert [(row["data"], row["metric"]) for row in rows[::2]] == [
        (data, metric)
        for data in ("sample test, fold 0", "two.jsonl")
        for metric in ("muc", "lea", "conll")
    ]
    for row, run in zip(rows, "ab" * 6, strict=True):
        data = ["--data", row["data"].split()[0], "--singletons", "drop"]
        data += ["--split", "test"] if "sample" in data else []
        figure = json.loads(cli("evaluate", "--model", f"runs/{run}", *data, "--json").out)
        figure = figure[row["metric"]]
        assert float(row["f1"]) == pytest.approx(
            figure if row["metric"] == "conll" else figure["f1"]
        )
        assert row["data"] in row["setting"] and "singletons dropped" in row["setting"]


def test_a_file_without_an_extension_is_read_in_the_format_given(cli, halves):
    rule_run(cli, "a")
    shutil.copy("one.jsonl", "key")
    plain, named = table(cli, "--data", "key", "--data", "one.jsonl", "--data-format", "jsonl")
    assert plain["f1"] == named["f1"]


def test_on_another_corpus_the_training_data_is_part_of_the_system(cli, refusal, halves):
    for seed in (0, 1):
        for train in ("one", "two"):
            files = ["--data.train", f"{train}.jsonl", "--data.dev", "train.jsonl"]
            rule_run(cli, f"{train}{seed}", "StringMatch", *files, "--seed", seed)
    assert "name a corpus with --data" in refusal("compare", "runs")
    rows = compare("runs", data={"mine": load_corpus("sample", "test")}).rows
    assert [(Path(row["system"]).name, row["runs"], row["data"]) for row in rows] == [
        ("one.jsonl", 2, "mine"),
        ("two.jsonl", 2, "mine"),
    ]
    assert compare("runs", data="sample").rows[0]["seen"] == 0  # a rule learns nothing

    shutil.copy("one.jsonl", "two.jsonl")
    rule_run(cli, "two2", "StringMatch", *files, "--seed", 2)
    assert "train data changed between" in refusal("compare", "runs", "--data", "test.jsonl")


def test_folds_that_meet_on_one_corpus_are_more_runs_of_their_system(cli, corpora):
    for fold in (0, 1):
        rule_run(cli, fold, "StringMatch", "--data.name", "litbank", "--data.fold", fold)
    sample, litbank = compare("runs", data=["sample", "litbank"]).rows
    assert (sample["runs"], sample["documents"]) == (2, len(load_corpus("sample", "dev")))
    assert (litbank["data"], litbank["documents"]) == ("litbank dev, fold 0, 1", 20)
    assert litbank["f1"] == pytest.approx(compare("runs").rows[0]["f1"])


def test_python_takes_objects_and_gives_what_the_command_prints(cli, halves):
    rule_run(cli, "a", "StringMatch", "--label", "match")
    rule_run(cli, "b", "Oracle", "--label", "oracle")
    runs = [SimpleNamespace(folder=Path("runs/a")), "runs/b"]
    result = compare(runs, data=["one.jsonl", Path("two.jsonl")], metrics=["muc", "b3"])
    assert json.loads(json.dumps(result.rows)) == result.rows
    assert f"{result}" == repr(result) == result.text("table")
    flags = ["--data", "one.jsonl", "--data", "two.jsonl", "--metric", "muc,b3"]
    for format, gap in (("table", "   "), ("markdown", " | "), ("latex", " & ")):
        out = cli("compare", "runs", *flags, "--format", format).out
        assert out == result.text(format) + "\n"
        [line] = [text for text in out.splitlines() if "two.jsonl" in text and "minus" in text]
        cells = [
            f"{100 * r['difference']:+.2f} ({100 * r['difference_low']:+.2f} to "
            f"{100 * r['difference_high']:+.2f})"
            for r in result.rows[5::2]
        ]
        assert "oracle minus match" in line and " ".join(gap.join(cells).split()) in " ".join(
            line.split()
        )
    assert "{llrrr}" in result.text("latex")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metrics": ["b3", "ceaf"]}, "unknown metric 'ceaf'"),
        ({"split": "train"}, "unknown split"),
        ({"baseline": "nobody"}, "unknown system"),
        ({"data": "probes"}, "measures of its own"),
        ({"data": [[]]}, "need a name"),
        ({"data": {"litbank": []}}, "is a named corpus"),
        ({"data": {"none": []}}, "no gold clusters"),
        ({"curves": "c.txt"}, "must end in"),
        ({"runs": [3]}, "a run or a folder, not int"),
    ],
)
def test_bad_arguments_are_named(cli, arguments, message):
    rule_run(cli, "a")
    with pytest.raises(InputError, match=message):
        compare(**{"runs": "runs", **arguments})


def test_curves_go_on_dotted_after_a_run_has_stopped(cli, monkeypatch):
    for seed, scores in enumerate(([0.2, 0.4], [0.4, 0.6, 0.7, 0.8])):
        rule_run(cli, seed, "StringMatch", "--seed", seed)
        file = Path(f"runs/{seed}/history.json")
        [epoch] = json.loads(file.read_text())
        epochs = [
            epoch | {"epoch": number, "dev": epoch["dev"] | {"conll": score}}
            for number, score in enumerate(scores, start=1)
        ]
        file.write_text(json.dumps(epochs))
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))
    compare("runs", metrics=["conll", "muc"], curves="c.png")
    conll, muc = figures[0].axes
    shared, longer = conll.lines
    assert list(shared.get_ydata()) == pytest.approx([30, 50])
    assert list(longer.get_ydata()) == pytest.approx([50, 70, 80])
    assert longer.get_linestyle() == ":" and "MUC" in muc.get_ylabel()


def test_curves_can_go_to_the_home_folder(cli, monkeypatch, tmp_path):
    rule_run(cli, "a")
    monkeypatch.setenv("HOME", str(tmp_path))
    compare("runs", curves="~/curves.svg")
    assert Path("curves.svg").exists()


def test_weights_of_training_corpora_set_systems_apart(cli, halves):
    for seed in (0, 1):
        mix = ["--data.train", "[sample, test.jsonl]", "--data.weights", f"[1, {seed + 1}]"]
        rule_run(cli, seed, "StringMatch", *mix, "--seed", seed)
    assert [(row["system"], row["data"]) for row in compare("runs").rows] == [
        (f"data.weights=[1.0, {weight}]", "sample dev, fold 0") for weight in (1.0, 2.0)
    ]
