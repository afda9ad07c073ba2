"""Each fault ends in a message or a recovery, and leaves earlier results as they were."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from clustercoref import InputError, load_corpus, read_documents
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.experiments import load_config
from clustercoref.experiments.runs.folder import Run
from clustercoref.metrics import score_clusters

COMMAND = [sys.executable, "-m", "clustercoref.experiments"]


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.safetensors")}


def run_apart(*arguments, limits=(), **environment):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for kind, most in limits:
            resource.setrlimit(kind, (most, most))

    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        preexec_fn=limit,
        env=os.environ | environment,
    )
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def test_a_disk_with_no_room_leaves_the_run_ready_to_resume(cli, quick):
    quick += ["--language", "en"]  # or py3langid would be the first to write a file
    cli("train", *quick, "--out", "run")
    before, longer = files("run"), ["train", *quick, "--out", "run", "--resume", "--epochs", 3]
    message = run_apart(*longer, limits=[(resource.RLIMIT_FSIZE, 200_000)])
    assert "last.safetensors: File too large" in message
    assert files("run") == before and not list(Path("run").glob(".*partial*"))
    cli(*longer)
    assert len(Run("run").history) == 4


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_its_weights(cli, quick):
    flags = [*quick, "--epochs", 1, "--out", "run", "--learner.cost_scale", "1e39"]
    assert "is not finite on" in cli("train", *flags, code=2).err
    assert [epoch["stage"] for epoch in Run("run").history] == ["pretrain"]
    cli("evaluate", "--model", "run")


def test_an_interrupt_says_how_to_go_on(cli, quick, monkeypatch):
    with monkeypatch.context() as patch:
        # Not the signal itself, which a process started in the background ignores.
        patch.setattr(Trainer, "_step", lambda *_: signal.default_int_handler(signal.SIGINT, None))
        assert "--out run --resume" in cli("train", *quick, "--out", "run", code=130).err
    cli("train", "--out", "run", "--resume")
    assert Run("run").finished()


def test_a_closed_pipe_is_no_error():
    arguments = ["evaluate", "--model", "oracle", "--data", "sample"]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode in (1, 141) and done.stderr == b""


def test_a_terminal_that_lacks_a_character():
    command = [*COMMAND, "evaluate", "--model", "oracle", "--data", "sample"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"B\xb3" in shown


def test_no_network_and_no_cached_encoder(cli, tmp_path):
    Path("text.txt").write_text("Ann left.")
    message = run_apart("predict", "text.txt", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert "cannot load the encoder 'FacebookAI/roberta-base'" in message


def test_a_checkpoint_of_another_kind_is_refused(refusal, sample_run):
    shutil.copytree(sample_run, "run")
    shutil.copy("run/best.safetensors", "run/checkpoint.safetensors")
    assert "checkpoint.safetensors is damaged" in refusal("train", "--out", "run", "--resume")


def test_someone_elses_run_loads_no_spacy_package_unasked(refusal, sample_run):
    shutil.copytree(sample_run, "run")
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    arguments = {"spacy_model": "their_package"}
    config["detector"] = {"class_path": "clustercoref.agents.RuleDetector", "init_args": arguments}
    Path("run/config.yaml").write_text(yaml.safe_dump(config))
    assert "--allow their_package" in refusal("evaluate", "--model", "run")


def test_a_huge_file_is_refused_unread(cli):
    with Path("huge.conll").open("wb") as file:
        file.truncate(5 * 10**9)  # sparse
    caps = [(resource.RLIMIT_AS, 2 * 10**9), (resource.RLIMIT_CPU, 30)]
    assert "limit of 1000 MB" in run_apart("score", "huge.conll", "huge.conll", limits=caps)


@pytest.mark.parametrize(("depth", "refused"), [(200, False), (201, True), (50_000, True)])
def test_the_limit_on_nesting(tmp_path, depth, refused):
    path = tmp_path / "deep.brackets"
    path.write_text("[a " * depth + "]1" * depth + " [b]2")
    if refused:
        with pytest.raises(InputError, match=r"deep.brackets:1: .* nest over 200 deep"):
            read_documents(path)
    else:
        assert len(read_documents(path)[0].mentions) == 201


def test_the_limit_on_mentions(tmp_path, monkeypatch):
    monkeypatch.setattr("clustercoref.formats.draft.MAX_MENTIONS", 5)
    with pytest.raises(InputError, match="over 5 mentions"):
        load_corpus("sample")


def test_the_limit_on_entangled_clusters():
    gold = [(2 * i, 2 * i + 1) for i in range(31_000)]
    crossed = [(4 * i + k, 4 * i + k + 2) for i in range(15_500) for k in (0, 1)]
    with pytest.raises(InputError, match="limit is 30,000 by 30,000"):
        score_clusters(gold, crossed)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label: &a [*a]", "nest more than 32 deep"),
        ("? [a]\n: 1", "not valid YAML"),
        ("[" * 2000, "nest more than 32 deep"),
        ("data: &a {fold: 1}\npolicy: {<<: *a}", "merge keys"),
        ("variants: {a: {seed: 1}}", "only `clustercoref sweep`"),
        ("policy:", "policy needs a value"),
        ("base:", "base needs a value"),
        ("# " + "x" * 10**6, "limit of 1 MB"),
        (
            "k0: &k0 [x]\n" + "".join(f"k{i + 1}: &k{i + 1} [*k{i}, *k{i}]\n" for i in range(25)),
            "limit of 10,000",
        ),
    ],
    ids=["loop", "key", "deep", "merge", "sweep", "no policy", "no base", "size", "aliases"],
)
def test_the_limits_of_a_config(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "config.yaml")


def test_a_config_as_people_save_it(tmp_path):
    text = "base: sample\npolicy:\n  cluster_size: 3\n\nseed: 7\n"
    (tmp_path / "clean.yaml").write_text(text)
    saved = "\ufeff\r\n" + text.replace("\n", " \r\n").rstrip()
    (tmp_path / "saved.yaml").write_bytes(saved.encode())
    assert load_config(tmp_path / "saved.yaml") == load_config(tmp_path / "clean.yaml")
    (tmp_path / "wide.yaml").write_bytes(text.encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        load_config(tmp_path / "wide.yaml")


@pytest.mark.parametrize("lost", ["checkpoint.safetensors", "history.json"])
def test_a_run_that_has_lost_a_file_is_not_trained_over(refusal, sample_run, lost):
    shutil.copytree(sample_run, "run")
    Path("run", lost).unlink()
    before = files("run")
    assert "cannot be resumed" in refusal("train", "--out", "run", "--resume")
    assert files("run") == before


@pytest.mark.parametrize(
    ("old", "new"), [("hidden_size", "depth"), ("dropout: 0.3", "dropout: x"), ("data:", "x:")]
)
def test_a_config_from_a_newer_release_is_refused_by_name(refusal, sample_run, old, new):
    shutil.copytree(sample_run, "run")
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace(old, new))
    message = refusal("evaluate", "--model", "run")
    assert "config.yaml is damaged, or from a newer release" in message


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train --data sample", "data.name"),
        ("train --learner.help ppo", "did you mean 'PPO'"),
        ("train --policy mine.py", "as in mine.MyClass"),
        ("train --data.train a.conll --data.fold 1", "no use with data.train"),
        ("evaluate --model runs/none", "no such run folder"),
        ("evaluate --model mine.py", "as in mine.MyClass"),
        ("inspect .", "give a run as --model"),
    ],
)
def test_a_slip_gets_the_advice_that_mends_it(refusal, command, message):
    assert message in refusal(*command.split())


def test_a_nested_class_has_help(cli):
    out = cli("train", "--policy.pairs.encoder.help", "PretrainedEncoder").out
    assert "--policy.pairs.encoder.window" in out and "configuration file" not in out
