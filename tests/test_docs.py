import re
import shlex
import sys
from pathlib import Path

import pytest

from clustercoref.experiments import load_config

ROOT = Path(__file__).parents[1]
PAGES = [
    page
    for where in ("", "docs/", "experiments/bundled/*/")
    for page in sorted(ROOT.glob(f"{where}*.md"))
]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


@pytest.mark.parametrize(
    ("page", "holds"),
    [
        ("architecture.md", "rewards == [0, 0.124, 0.151, 0.154]"),
        ("data.md", "len(documents) == 6"),
        ("environment.md", "info['score'] > 0.9"),
        ("inspecting.md", "replayed.clusters == trajectory.clusters"),
        ("scoring.md", "scores['muc'].recall == 0.5"),
        ("training.md", "len(result.documents) == 8"),
    ],
)
def test_the_python_in_a_page_runs(cli, page, holds):
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert eval(holds, names)


def test_from_one_file_to_a_comparison(cli, quick, monkeypatch):
    policy, check, learner = blocks("plugins.md", "python")
    Path("mine.py").write_text(policy)
    Path("greedy.py").write_text(learner)
    Path("idea.yaml").write_text(blocks("plugins.md", "yaml")[0].replace("0, 1, 2", "0"))
    monkeypatch.syspath_prepend(Path.cwd())
    try:
        exec(check, {})
        cli("sweep", "idea.yaml", *quick, "--learner", "greedy.ExpectedReward")
        table = cli("compare", "runs/idea", "--baseline", "agent", "--format", "csv").out
    finally:
        sys.modules.pop("mine", None), sys.modules.pop("greedy", None)
    assert [row.split(",")[0] for row in table.splitlines()] == ["system", "agent", "mine"]


def test_the_tutorial_runs_and_prints_what_it_shows(cli, capsys, monkeypatch):
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    fences = re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', text, re.DOTALL)
    monkeypatch.syspath_prepend(Path.cwd())
    names, printed = {}, ""
    try:
        for language, file, code in fences:
            if file:
                Path(file).write_text(code)
            elif language == "python":
                exec(code, names)
                printed = capsys.readouterr().out
            elif language == "text":
                assert printed.strip() == code.strip()
            elif language == "sh":
                for line in code.replace("\\\n", "").splitlines():
                    _, command, *flags = shlex.split(line)
                    short = ["--pretrain_epochs", 0, "--epochs", 1] if command == "train" else []
                    cli(command, *flags, *short)
    finally:
        sys.modules.pop("weighted", None)
    assert len(names["ranked"]) == len(names["weights"])
    assert Path("replay.html").exists() and Path("both.html").exists()


@pytest.mark.parametrize(
    ("paper", "encoder", "learner"),
    [(0, "policy.pairs.encoder", "LearningToSearch"), (1, "policy.encoder", "RewardRescaling")],
)
def test_the_settings_that_follow_a_paper_train(cli, quick, paper, encoder, learner):
    Path("paper.yaml").write_text(blocks("papers.md", "yaml")[paper])
    assert load_config("paper.yaml").learner["class_path"].endswith(learner)
    cli("train", "--config", "paper.yaml", *quick, "--epochs", 1, f"--{encoder}", "HashedEncoder")
