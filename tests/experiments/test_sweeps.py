import os
import shutil
import sys
from pathlib import Path

import pytest

from clustercoref.experiments import load_config
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.sweeps.launch import Job
from clustercoref.experiments.sweeps.plan import plan

# Stands in for sbatch: starts each task of the array at once, as submitit's script asks.
SBATCH = """
import os, re, subprocess, sys
script = open(sys.argv[-1]).read()
open("submitted.sh", "w").write(script)
open("ended", "w").write("JobID|State|NodeList\\n")
for task in range(int(re.search(r"--array=0-(\\d+)", script)[1]) + 1):
    ids = dict(JOB_ID=f"7{task}", ARRAY_JOB_ID="7", ARRAY_TASK_ID=str(task), PROCID="0")
    environment = os.environ | {f"SLURM_{name}": value for name, value in ids.items()}
    shell = f"exec >> tasks.log 2>&1; bash {sys.argv[-1]}; echo '7_{task}|COMPLETED|' >> ended"
    subprocess.Popen(["bash", "-c", shell], env=environment)
print("Submitted batch job 7")
"""
SRUN = """
import os, sys
command = sys.argv[sys.argv.index("-u") - 1:]
os.execv(command[0], command)
"""


def test_a_plan_is_every_variant_at_every_point(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "base: sample\nepochs: 2\ngrid:\n  seed: [0, 1]\n  data: {fold: [3]}\n"
        "variants:\n  agent:\n  ../ranker: {policy: MentionRanker, epochs: 3}\n"
    )
    configs = plan(tmp_path / "s.yaml")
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
        ("variants:\n  a: {seed: 1}\ngrid:\n  seed: [0]", "s.yaml:2: seed is in the grid"),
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


def test_slurm_through_stand_in_programs(cli, quick, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    sacct = "print(open('ended').read())"
    for name, source in {"sbatch": SBATCH, "srun": SRUN, "sacct": sacct, "scancel": ""}.items():
        (tmp_path / "bin" / name).write_text(f"#!{sys.executable}\n{source}")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    Path("s.yaml").write_text("base: sample\ngrid:\n  seed: [0, 1]")
    assert "whole minutes" in cli("sweep", "s.yaml", "--slurm", "time=1:30:00", code=2).err
    others = ["mem_per_cpu=4G", "setup=echo ready"]
    cli("sweep", "s.yaml", *quick, "--slurm", "partition=short", "time=30", *others)
    script = Path("submitted.sh").read_text()
    assert "#SBATCH --partition=short" in script and "#SBATCH --time=30" in script
    assert "\necho ready\n" in script and "--mem=" not in script
    assert Run("runs/s/seed=0").finished() and Run("runs/s/seed=1").finished()


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("studies/*.yaml")), ids=str)
def test_the_committed_sweeps_resolve(path):
    assert len(plan(path)) > 1


def test_a_flag_cannot_flatten_the_grid(refusal):
    Path("s.yaml").write_text("grid:\n  seed: [0, 1]")
    assert "--seed would make runs the same" in refusal("sweep", "s.yaml", "--seed", 5)


@pytest.mark.parametrize(("planned", "done"), [("main", True), ("a" * 40, True), ("b" * 40, False)])
def test_a_run_that_pinned_its_encoders_branch_is_done(cli, sample_run, planned, done):
    def config(revision):
        encoder = {"class_path": "PretrainedEncoder", "revision": revision}
        return load_config("sample", {"policy.pairs.encoder": encoder})

    shutil.copytree(sample_run, "run")
    Path("run/config.yaml").write_text(config("a" * 40).as_yaml())
    assert Job("run", config(planned), Path()).done() == done
