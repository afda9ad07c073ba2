import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("folder", ["root", "elsewhere"])
def test_an_editable_install_gives_the_three_folders_and_nothing_else(folder, tmp_path):
    (tmp_path / "clustercoref" / "envs").mkdir(parents=True)  # as a clone is named
    program = f"""
import sys
from importlib.util import find_spec
sys.path.insert(1, {str(ROOT / ".ci" / "editable")!r})
from clustercoref import Document
assert not find_spec("clustercoref.examples")
for name in ("envs", "agents", "experiments"):
    print(find_spec(f"clustercoref.{{name}}").origin)
"""
    folder = ROOT if folder == "root" else tmp_path
    found = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    assert list(map(Path, found.splitlines())) == [
        ROOT / name / "__init__.py" for name in ("envs", "agents", "experiments")
    ]


def test_help_score_and_the_environment_need_no_torch(tmp_path):
    (tmp_path / "a.brackets").write_text("[Ann]1 saw [herself]1 .")
    program = """
import sys, gymnasium
from clustercoref.experiments.cli import main
assert main(["--help"]) == main(["score", "a.brackets", "a.brackets"]) == 0
assert main(["evaluate", "--model", "string-match", "--data", "sample"]) == 0
env = gymnasium.make("clustercoref.envs:ClusterMerge-v0")
env.reset(seed=0), env.step(1)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def hide(monkeypatch, library, *importers):
    for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in importers:
        monkeypatch.delitem(sys.modules, name, raising=False)


def test_without_matplotlib_a_run_trains_and_its_pictures_name_the_extra(
    cli, refusal, quick, monkeypatch
):
    hide(monkeypatch, "matplotlib", "clustercoref.experiments.inspection.picture")
    cli("train", *quick, "--out", "runs/one")
    logs = EventAccumulator("runs/one/logs").Reload()
    assert logs.Scalars("dev/conll") and not logs.Tags()["images"]
    [note] = logs.Tensors("dev/merge_tree/text_summary")[-1].tensor_proto.string_val
    assert b"pip install '.[plots]'" in note
    assert "pip install '.[plots]'" in refusal("compare", "runs/one", "--curves", "c.png")


def test_a_missing_extra_is_also_a_failed_import(monkeypatch):
    hide(monkeypatch, "stable_baselines3", "clustercoref.envs.sb3")
    with pytest.raises(ImportError, match=r"pip install '\.\[sb3\]'"):
        import_module("clustercoref.envs.sb3")
