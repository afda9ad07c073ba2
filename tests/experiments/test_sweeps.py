import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from clustercoref import InputError, InputWarning, read_documents, write_documents
from clustercoref.experiments import compare, load_config, sweep
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.sweeps.jobs import Job
from clustercoref.experiments.sweeps.plan import plan


def test_a_plan_is_every_variant_at_every_point(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "base: sample\nepochs: 2\ngrid:\n  seed: [0, 1]\n  data: {fold: [3]}\n"
        "variants:\n  agent:\n  ../ranker: {policy: MentionRanker, epochs: 3}\n"
    )
    configs = {recipe.name(): recipe.config for recipe in plan(tmp_path / "s.yaml").runs}
    assert [(c.label, c.seed, c.data.fold, c.epochs) for c in configs.values()] == [
        ("agent", 0, 3, 2),
        ("../ranker", 0, 3, 3),
        ("agent", 1, 3, 2),
        ("../ranker", 1, 3, 3),
    ]
    assert "agent_seed=1_data.fold=3" in configs
    assert all(Path(name).name == name and not name.startswith(".") for name in configs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid:\n  sede: [0]", "s.yaml:2: unknown key 'sede'; did you mean 'seed'?"),
        ("grid:\n  seed: 0", "s.yaml:2: a key of the grid needs a list"),
        ("grid:\n  seed: {}", "s.yaml:2: a key of the grid needs a list"),
        ("grid:\n  seed: [0, 0]", "would both be named"),
        (f"grid:\n  seed: {list(range(1001))}", "at most 1000"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(refusal, text, message):
    Path("s.yaml").write_text(text)
    assert message in refusal("sweep", "s.yaml")
    assert not Path("runs").exists()


@pytest.mark.usefixtures("own_files")
def test_a_failed_job_stops_no_other_and_is_all_that_runs_again(cli, quick):
    Path("s.yaml").write_text("base: sample\nlearner: mine.Fragile\ngrid:\n  learner.file: [a, b]")
    Path("a").touch()
    assert "1 of 2 runs failed" in cli("sweep", "s.yaml", *quick, "--jobs", 2, code=2).err
    failed, done = Run("runs/s/learner.file=a"), Run("runs/s/learner.file=b")
    assert done.finished() and not failed.finished()
    written = done.checkpoint.stat().st_mtime_ns

    Path("a").unlink()
    assert "1 of 2 runs to do" in cli("sweep", "s.yaml", *quick).err
    assert done.checkpoint.stat().st_mtime_ns == written
    assert failed.weights("last").read_bytes() == done.weights("last").read_bytes()
    assert "to do" not in cli("sweep", "s.yaml", *quick, "--dry-run").out


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("studies/*.yaml")), ids=str)
def test_the_committed_sweeps_resolve(path):
    runs, searches = plan(path)
    assert len(runs) + len(searches) > 1


@pytest.mark.parametrize(("planned", "done"), [("main", True), ("a" * 40, True), ("b" * 40, False)])
def test_a_run_that_pinned_its_encoders_branch_is_done(cli, sample_run, planned, done):
    def config(revision):
        encoder = {"class_path": "PretrainedEncoder", "revision": revision}
        return load_config("sample", {"policy.pairs.encoder": encoder})

    shutil.copytree(sample_run, "run")
    Path("run/config.yaml").write_text(config("a" * 40).as_yaml())
    assert Job("run", config(planned), Path()).done() == done
    Path("run/best.safetensors").unlink()
    assert not Job("run", config(planned), Path()).done()


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("grid: {seed: [0, 1]}", "--seed 5", "seed=0 (s.yaml:1) is overridden by --seed=5"),
        ("variants: {a: {seed: 1}}\ngrid: {seed: [0]}", "", "overridden by seed=0 (s.yaml:2)"),
        ("variants: {a: , b: {epochs: 3}}", "--epochs 1", "by --epochs=1 in the run b"),
        ("grid: {data.fold: [1]}", '--data {"fold":2}', "overridden by --data="),
        ("variants: {a: {base: hobbs}}\ngrid: {base: [sample]}", "", "overridden by base=sample"),
        ("grid: {policy.pooling: [MaxPooling]}", "--policy MentionRanker", "by --policy=Mention"),
        (
            "variants: {a: {learner.loss: expected-cost}}\ngrid: {learner: [Supervised]}",
            "",
            "learner.loss=expected-cost (s.yaml:1) is overridden by learner=Supervised",
        ),
        ("grid: {data.name: [litbank, ontogum]}", "--data.train a --data.dev b", "has no use"),
        ("data: {train: a, dev: b}", "--data.name litbank", "--data.name=litbank has no use"),
        ("grid: {data.name: [litbank]}", "--data.train [sample]", "has no use"),
        ("variants: {a: , b: {reward: b3}}", "", "a and b would be the same run"),
        ("grid: {learning_rate: [0.001, 1e-3]}", "", "would be the same run"),
        ("grid: {label: [a, b]}", "", "would be the same run"),
        (
            "policy: MentionRanker\n"
            "variants: {a: {base: litbank-gold}, b: {base: litbank-gold, policy: MentionRanker}}",
            "",
            "a and b would be the same run",
        ),
    ],
)
def test_a_setting_that_would_not_reach_its_run_is_refused(refusal, text, flags, message):
    Path("s.yaml").write_text(text)
    assert message in refusal("sweep", "s.yaml", *flags.split())
    assert not Path("runs").exists()


def test_shared_settings_give_way_and_one_that_no_run_has_is_named(cli):
    Path("s.yaml").write_text(
        "base: hobbs\nepochs: 2\nseed: 4\npolicy.pooling: MaxPooling\nvariants:\n"
        "  a: {base: sample, detector: null}\n  b: {base: sample, policy: MentionRanker, epochs: 3}"
    )
    warnings = cli("sweep", "s.yaml", "--seed", 1, "--dry-run").err.splitlines()
    assert warnings == ["warning: s.yaml:1: base is overridden or dropped in every run"]


def test_from_python_to_a_comparison_and_then_the_data_or_a_setting_changes(cli, quick):
    Path("s.yaml").write_text("base: sample\nlearner: Supervised\ngrid: {reward: [b3, muc]}")
    files = {"data.train": "few.brackets", "data.dev": "dev.brackets"}
    short = {**files, "pretrain_epochs": 0, "epochs": 1}
    assert [run.state for run in sweep("s.yaml", "out", short, dry_run=True).runs] == ["to do"] * 2
    assert not Path("out").exists()
    with pytest.warns(InputWarning, match="reward=b3 and reward=muc have the same figures"):
        result = sweep("s.yaml", "out", short, jobs=2)
    assert [(run.state, run.settings) for run in result.runs] == [
        ("done", {"reward": "b3"}),
        ("done", {"reward": "muc"}),
    ]
    scores = [row["f1"] for row in compare(result).rows]
    assert scores == pytest.approx([run.score for run in result.runs], abs=0.005)

    with pytest.raises(InputError, match=r"started with average=0\.95, not 0\.5"):
        sweep("s.yaml", "out", {**short, "average": 0.5})
    flags = ["--out", "out", *(f"--{key}={value}" for key, value in short.items())]
    for split, file in (("dev", "dev.brackets"), ("train", "few.brackets")):
        write_documents(read_documents(file)[1:], file)
        for dry in ([], ["--dry-run"]):
            assert (
                f"the {split} data has changed" in cli("sweep", "s.yaml", *flags, *dry, code=2).err
            )


@pytest.mark.parametrize("key", ["init", "start_from"])
def test_a_sweep_stops_if_the_run_that_it_started_from_was_retrained(cli, refusal, quick, key):
    short = [*quick, "--pretrain_epochs", 0, "--epochs", 1]
    cli("train", *short, "--out", "first")
    Path("s.yaml").write_text(f"base: sample\n{key}: first\ngrid: {{seed: [0]}}")
    again = ["sweep", "s.yaml", *short]
    cli(*again)
    cli("train", "--out", "runs/s/seed=0", "--resume")  # which must keep what it recorded
    assert "0 of 1 runs to do" in cli(*again).err
    shutil.rmtree("first")
    assert "0 of 1 runs to do" in cli(*again).err

    cli("train", *short, "--out", "first", "--seed", 1)
    for dry in ([], ["--dry-run"]):
        named = f"seed=0 was started with {key}={Path('first').resolve()}, whose best weights"
        assert named in refusal(*again, *dry)

    record = dict(Run("runs/s/seed=0").record)
    del record["source_sha256"]  # as in a run of the first release
    Path("runs/s/seed=0/run.json").write_text(json.dumps(record))
    assert "0 of 1 runs to do" in cli(*again).err


def test_the_manuals_sweep_files_are_read(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "sweeps.md").read_text(encoding="utf-8")
    sizes = []
    for text in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL):
        (tmp_path / "s.yaml").write_text(text)
        runs, searches = plan(tmp_path / "s.yaml")
        sizes.append((len(runs), [len(search.space) for search in searches]))
    assert sizes == [(12, []), (0, [2, 3])]


@pytest.mark.usefixtures("own_files")
def test_a_strangers_run_as_a_base_imports_only_what_is_allowed(cli, refusal):
    cli("train", "--policy", "mine.SameWords", "--out", "trained")
    Path("trained").rename("theirs")
    del sys.modules["mine"]
    Path("s.yaml").write_text("base: theirs/config.yaml\ngrid: {seed: [0, 1]}")
    assert "--allow mine.SameWords" in refusal("sweep", "s.yaml", "--dry-run")
    assert "mine" not in sys.modules
    assert "seed=1" in cli("sweep", "s.yaml", "--dry-run", "--allow", "mine.SameWords").out
