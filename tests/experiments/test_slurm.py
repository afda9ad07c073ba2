"""Against stand-ins for Slurm's programs, and a real cluster if CLUSTERCOREF_PARTITION names one.

On a cluster of several nodes, pytest's --basetemp must be a folder that they share.
"""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from clustercoref import InputError, InputWarning
from clustercoref.experiments import load_config, sweep
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.sweeps import slurm
from clustercoref.experiments.sweeps.jobs import Job

# Starts each task of the array at once, unless the file `held` exists.
SBATCH = """
import os, re, subprocess, sys
script = open(sys.argv[-1]).read()
open("submitted.sh", "w").write(script)
tasks = int(re.search(r"--array=0-(\\d+)", script)[1]) + 1
for task in range(0 if os.path.exists("held") else tasks):
    ids = dict(JOB_ID=f"7{task}", ARRAY_JOB_ID="7", ARRAY_TASK_ID=str(task), PROCID="0")
    environment = os.environ | {f"SLURM_{name}": value for name, value in ids.items()}
    open("queue", "a").write(f"7_{task} RUNNING\\n")
    shell = f"bash {sys.argv[-1]} && s=COMPLETED || s=FAILED; echo 7_{task} $s >> queue"
    subprocess.Popen(["bash", "-c", f"exec >> tasks.log 2>&1; {shell}"], env=environment)
print("Submitted batch job 7")
"""
SRUN = """
import os, sys
command = sys.argv[sys.argv.index("-u") - 1:]
os.execv(command[0], command)
"""
SQUEUE = "print(open('queue').read())"
SCANCEL = "import sys; print(*sys.argv[1:], file=open('cancelled', 'w'))"

HELD = '''
import time
from pathlib import Path

from clustercoref.agents import Supervised


class Held(Supervised):
    """After pretraining, it fails or waits until the file `go` exists."""

    def __init__(self, fate: str = ""):
        super().__init__()
        self.fate = fate

    def updates(self, policy, lesson):
        while not Path("go").exists() or self.fate == "slow":
            if self.fate == "fail":
                raise ValueError("no luck")
            Path(f"{self.fate}.waiting").touch()
            time.sleep(0.2)
        yield from super().updates(policy, lesson)
'''
SHORT = {
    "data.train": "few.brackets",
    "data.dev": "dev.brackets",
    "pretrain_epochs": 1,
    "epochs": 2,
}


@pytest.fixture
def stand_ins(cli, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    programs = {"sbatch": SBATCH, "srun": SRUN, "squeue": SQUEUE, "scancel": SCANCEL}
    for name, source in programs.items():
        (tmp_path / "bin" / name).write_text(f"#!{sys.executable} -S\n{source}")
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("stand_ins", "own_files")
def test_a_jobs_exit_code_is_that_of_its_training(cli, refusal, quick):
    Path("s.yaml").write_text("base: sample\nlearner: mine.Fragile\ngrid:\n  learner.file: [a, b]")
    Path("a").touch()
    assert "whole minutes" in refusal("sweep", "s.yaml", "--slurm", "time=1:30:00")
    assert "one process" in refusal("sweep", "s.yaml", "--slurm", "nodes=2")
    pairs = ["partition=short", "time=30", "mem_per_cpu=4G", "setup=echo ready", "teardown=true"]
    err = cli("sweep", "s.yaml", *quick, "--jobs", 1, "--slurm", *pairs, code=2).err
    assert "learner.file=a: failed: Slurm job 7_0 ended as FAILED" in err
    assert "learner.file=b: done" in err and Run("runs/s/learner.file=b").finished()
    script = Path("submitted.sh").read_text()
    assert "#SBATCH --partition=short" in script and "#SBATCH --time=30" in script
    assert "\necho ready\n" in script and "--mem=" not in script and "--array=0-1%1" in script


@pytest.mark.usefixtures("stand_ins")
def test_a_job_is_waited_for_until_the_queue_says_that_it_has_ended(monkeypatch):
    monkeypatch.setattr(slurm, "_FIRST_PAUSE", 0)
    Path("held").touch()
    launcher, config = slurm.Slurm({}, None), load_config("sample")
    launcher.start([Job(name, config, Path.cwd()) for name in "abcd"])
    with pytest.warns(InputWarning, match="squeue failed"):
        assert launcher.ended() == {}
    for state in ("PENDING", "CONFIGURING", "SUSPENDED", "COMPLETING", "REQUEUED", "REQUEUE_HOLD"):
        Path("queue").write_text("".join(f"7_{task} {state}\n" for task in range(4)))
        assert launcher.ended() == {}
    Path("queue").write_text("7_0 CANCELLED\n7_2 RUNNING\n7_3 PENDING\n")
    assert launcher.ended() == {
        "a": "Slurm job 7_0 ended as CANCELLED; it never started",
        "b": "Slurm job 7_1 left the queue unfinished",
    }
    launcher.stop_all()
    assert Path("cancelled").read_text() == "7_2 7_3\n"


@pytest.mark.usefixtures("stand_ins")
def test_the_same_command_finds_the_jobs_that_a_signal_left_running(cli, monkeypatch):
    Path("s.yaml").write_text("base: sample\ngrid: {seed: [0, 1, 2, 3]}")
    Path("held").touch()
    Path("queue").write_text("".join(f"7_{task} RUNNING\n" for task in range(4)))
    again = ["sweep", "s.yaml", "--slurm"]
    with subprocess.Popen([sys.executable, "-m", "clustercoref.experiments", *again]) as first:
        while first.poll() is None and not Path("runs/s/jobs/seed=3.slurm").exists():
            time.sleep(0.1)
        first.terminate()
    assert first.returncode == -signal.SIGTERM
    assert "job 7_0 still has seed=0 with other settings" in cli(*again, "--epochs=9", code=2).err
    assert not Path("cancelled").exists()

    queues = iter([{"7_0": "TIMEOUT", "7_2": "PENDING", "7_3": "RUNNING"}])
    ended = {f"7_{task}": "CANCELLED" for task in range(4)}
    monkeypatch.setattr(slurm, "_queue", lambda: next(queues, ended))
    err = cli(*again, code=2).err
    assert "--array=0-1" in Path("submitted.sh").read_text()
    assert "seed=2 is still Slurm job 7_2" in err and "seed=0 is still" not in err
    assert "seed=3: failed: Slurm job 7_3 ended as CANCELLED" in err


@pytest.fixture
def cluster(cli, quick, monkeypatch):
    """The parameters of jobs on the real cluster, where two must be able to run at once."""
    if not (partition := os.environ.get("CLUSTERCOREF_PARTITION")):
        pytest.skip("CLUSTERCOREF_PARTITION does not name a partition of a Slurm cluster")
    Path("held.py").write_text(HELD)
    monkeypatch.setattr(sys, "path", list(sys.path))
    name = f"clustercoref-test-{os.getpid()}"
    yield {"partition": partition, "time": 10, "mem": "2G", "job_name": name}
    ask("scancel", f"--name={name}")
    sys.modules.pop("held", None)


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def held(*fates):
    text = f"base: sample\nlearner: held.Held\ngrid: {{learner.fate: {list(fates)}}}"
    Path("s.yaml").write_text(text)


@pytest.mark.filterwarnings("ignore::clustercoref.InputWarning")
def test_real_jobs_that_fail_are_cancelled_and_are_requeued(cluster):
    def wait_for(*fates):
        while not all(Path(f"{fate}.waiting").exists() for fate in fates):
            assert not running.done(), running.result()
            time.sleep(0.2)

    held("fail", "requeued", "cancelled", "unstarted", "plain")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sweep, "s.yaml", "my runs", SHORT, jobs=2, slurm=cluster)
        try:
            wait_for("requeued", "cancelled")
            array = ask("squeue", "-h", f"--name={cluster['job_name']}", "--format=%F")[0]
            ask("scancel", f"{array}_3")
            ask("scontrol", "requeue", f"{array}_1")
            ask("scancel", f"{array}_2")
            wait_for("plain")
        finally:
            Path("go").touch()
        failed, requeued, cancelled, unstarted, plain = running.result().runs
    assert "ended as FAILED" in failed.cause and "ValueError: no luck" in failed.cause
    assert "ended as CANCELLED" in cancelled.cause
    assert unstarted.state == "failed" and not unstarted.folder.exists()
    assert requeued.state == plain.state == "done"
    assert Path("my runs/jobs/learner.fate=requeued.log").read_text().count("epoch 1/3") == 1

    runs = sweep("s.yaml", "my runs", SHORT, jobs=2, slurm=cluster).runs
    assert {run.state for run in runs} == {"done"}
    assert len({Run(run.folder).weights("last").read_bytes() for run in runs}) == 1


def test_a_real_time_limit_and_a_partition_that_does_not_exist(cluster):
    held("slow")
    with pytest.raises(InputError, match=r"(?i)cannot submit to Slurm.*invalid partition"):
        sweep("s.yaml", None, SHORT, slurm=cluster | {"partition": "no-such-partition"})
    with pytest.warns(InputWarning, match="1 of 1 runs failed"):
        [run] = sweep("s.yaml", None, SHORT, slurm=cluster | {"time": 1}).runs
    assert "ended as TIMEOUT" in run.cause


def test_a_real_search_cancels_the_trials_that_it_prunes(cluster):
    rates = [0.003, 0.005, 0.01, 0.0, 0.002, 1e-9, 1e-8]  # the useless ones are drawn last
    Path("s.yaml").write_text(f"base: sample\nsearch: {{learning_rate: {rates}}}")
    result = sweep("s.yaml", None, {"pretrain_epochs": 0, "epochs": 16}, jobs=2, slurm=cluster)
    assert {trial.state for trial in result.trials} == {"done", "pruned"}
    assert [run.score for run in result.runs] == [max(trial.score for trial in result.trials)]
    queue = ["squeue", "-h", f"--name={cluster['job_name']}", "--format=%T"]
    assert "CANCELLED" in ask(*queue, "--states=all") and not ask(*queue, "--states=PD,R")
