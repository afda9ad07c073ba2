import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

from clustercoref import Document, InputError, Span, parse_brackets, write_documents
from clustercoref.agents import StringMatch, record
from clustercoref.envs import read_trajectory, write_trajectory
from clustercoref.experiments import load_policy, view
from clustercoref.experiments.cli import main
from clustercoref.experiments.inspection.differences import differences
from clustercoref.experiments.inspection.wording import in_context, short
from clustercoref.formats.text import tokenise

# String match joins the two men's "he", and leaves every other pronoun alone.
TWO_MEN = "#document men\n[Al]1 said [he]1 won .\n[Bo]2 said [he]2 lost , and [Bo]2 left ."
MEN = ["--model", "string-match", "--data", "men.brackets"]


@pytest.fixture(autouse=True)
def _men(cli):
    Path("men.brackets").write_text(TWO_MEN)


def test_documents_are_listed_worst_first_with_the_scores_of_evaluate(cli, sample_run, sample_dev):
    rows = [line.split() for line in cli("inspect", "--model", sample_run).out.splitlines()[3:]]
    scores = [float(row[2]) for row in rows]
    assert len(rows) == len(sample_dev) and scores == sorted(scores)
    write_documents([d for d in sample_dev if d.id == rows[0][0]], "worst.jsonl")
    evaluated = cli("evaluate", "--model", sample_run, "--data", "worst.jsonl", "--json").out
    assert scores[0] == pytest.approx(100 * json.loads(evaluated)["conll"], abs=0.005)


def test_the_costliest_step_is_found_and_forcing_the_best_action_helps(cli):
    assert re.findall(r"^step (\d)", cli("inspect", *MEN).out, re.M) == ["1", "2", "3", "4"]
    assert re.findall(r"^step (\d)", cli("inspect", *MEN, "--costliest", 9).out, re.M) == ["1", "3"]
    out = cli("inspect", *MEN, "--step", 3).out
    assert "step 3: he won . Bo said [he] lost" in out
    assert re.search(r"chose +1: {he} \+ {he}\n +probability 0\.\d+, reward", out)
    assert re.search(r"best +2: {he} \+ {Bo}\n +probability 0\.\d+, reward \+", out)
    forced = cli("inspect", *MEN, "--force", "1=1", "--force", "3=2").out
    assert re.search(r"CoNLL F1, singletons kept: \d+\.\d+ -> 100\.00 \(\+", forced)


def test_a_step_shows_its_actions_and_shares_that_sum_to_the_score(cli, sample_run, sample_dev):
    flags = ["inspect", "--model", sample_run, "--doc", sample_dev[0].id]
    cli(*flags, "--save", "t.json")
    steps = read_trajectory("t.json").steps
    number, step = max(enumerate(steps, start=1), key=lambda e: (e[1].action > 0, e[0]))
    out = cli(*flags, "--step", number).out
    shares = re.findall(r"([+-]\d+\.\d+)$", out.partition("made of:")[2], re.M)
    assert sum(map(float, shares)) == pytest.approx(step.scores[step.action], abs=0.1)
    assert cli("inspect", "t.json", "--step", number).out == out


def test_two_models_are_told_apart_and_judged(cli):
    out = cli("inspect", *MEN, "--model", "oracle").out
    assert "Only A joins these; B is right (0 of 1 pairs corefer):\n  {he}" in out
    assert "Only B joins these; B is right (2 of 2 pairs corefer):\n  {he}" in out
    assert "are the same" in cli("inspect", *MEN, "--model", "string-match").out
    listed = cli("inspect", "--model", "random", "--model", "oracle", "--data", "sample").out
    assert listed.startswith("A: random, B: oracle\n")
    differences = [float(line.split()[-1]) for line in listed.splitlines()[4:]]
    assert differences == sorted(differences) and differences[0] < 0


def test_an_even_split_has_no_winner():
    gold = parse_brackets("[a]1 [b]2 [c]1")
    a, b, c = gold.mentions
    [difference] = differences(((a, b, c),), ((a, b), (c,)), gold.clusters)
    assert (difference.joiner, difference.right) == (0, None)


def test_a_document_without_gold(cli, sample_run):
    Path("plain.brackets").write_text("Then Ann Lee lost her keys .\nShe told Mr. Roe .")
    flags = ["inspect", "--model", sample_run, "--data", "plain.brackets", "--detector", "rules"]
    result = cli(*flags, "--save", "t.json", "--html", "t.html", "--graphml", "t.graphml")
    assert "no gold" in result.out
    saved = read_trajectory("t.json")
    assert list(map(saved.document.text, saved.mentions)) == ["Ann Lee", "her", "She", "Mr. Roe"]
    assert "reward +" not in cli(*flags).out


def test_a_list_of_documents_without_gold_has_no_scores(cli):
    Path("plain.brackets").write_text("#document a\nAnn left .\n#document b\nShe ran .")
    out = cli("inspect", *MEN[:3], "plain.brackets", "--detector", "rules").out
    assert "no gold" in out and "F1" not in out and "harmful" not in out


def test_the_terminal_quotes_raw_text_as_it_was_typed():
    document = tokenise('He said: "张伟\'s\ncat".').document
    assert in_context(document, Span(4, 6)) == 'He said: "[张伟]\'s cat".'


def test_typed_text_goes_with_its_tokens_and_is_checked_in_a_file(refusal):
    document = tokenise("Ann ran.").document
    assert replace(document, tokens=("X", "ran", ".")).typed is None
    write_trajectory(record(StringMatch(), document, mentions=lambda _: [(0, 1)]), "t.json")
    assert read_trajectory("t.json").document.typed == document.typed
    Path("t.json").write_text(Path("t.json").read_text().replace("[4, 7]", "[1, 7]"))
    assert "offsets do not match" in refusal("inspect", "t.json")


def test_terminal_escapes_and_markup_stay_text(cli):
    tokens = ["\x1b[2J[bold]", "and", "\x1b[2J[bold]"]
    write_documents([Document("\x1b]0;", tokens, clusters=[[(0, 1), (2, 3)]])], "odd.jsonl")
    flags = ["inspect", "--model", "string-match", "--data", "odd.jsonl"]
    for more in (["--step", 1], ["--model", "random"], ["--force", "1=0"]):
        out = cli(*flags, *more).out
        assert "\x1b" not in out and r"\x1b]0;" in out
    assert r"\x1b[2J[bold]" in cli(*flags, "--step", 1).out.splitlines()[-1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--force 9=0", "steps 1 to 4, not 9"),
        ("--force 1=5", "step 1 has actions 0 to 1, not 5"),
        ("--force one", "expected STEP=ACTION"),
        ("--step 0", "steps 1 to 4, not 0"),
        ("--doc man", "did you mean 'men'?"),
        ("--html men.brackets", "must end in .html"),
        ("--model oracle --save x.json", "--save needs one --model"),
        ("--model oracle --checkpoints", "at most two can be compared"),
        ("--checkpoints", "needs a run with best and last weights, not string-match"),
        ("t.json", "either --model or a saved trajectory"),
    ],
)
def test_mistakes(refusal, flags, message):
    assert message in refusal("inspect", *MEN, *flags.split())


def test_without_a_document_the_page_is_of_the_worst(cli):
    flags = ["inspect", "--model", "random", "--data", "sample", "--policy.seed", 3]
    worst = cli(*flags).out.splitlines()[3].split()[0]
    assert worst in cli(*flags, "--save", "t.json", "--html", "t.html").err
    assert read_trajectory("t.json").document.id == worst


def test_a_saved_trajectory_keeps_its_singleton_setting_and_takes_no_model_flags(cli, refusal):
    saved = cli("inspect", *MEN, "--singletons", "drop", "--step", 1, "--save", "t.json").out
    assert "singletons dropped" in saved and cli("inspect", "t.json", "--step", 1).out == saved
    for flag in ("--fold=9", "--detector=rules", "--weights=last", "--policy.seed=1"):
        assert "needs --model" in refusal("inspect", "t.json", flag)


def test_the_page_of_two_models_is_of_the_document_where_the_first_loses_most(cli):
    flags = ["inspect", "--model", "random", "--model", "string-match", "--data", "sample"]
    worst = cli(*flags).out.splitlines()[4].split()[0]
    assert f"B: string-match on {worst} " in cli(*flags, "--html", "two.html").out
    assert f">{worst}</h1>" in Path("two.html").read_text(encoding="utf-8")


def test_the_best_and_the_last_weights_go_side_by_side(cli, sample_run, sample_dev):
    shutil.copytree(sample_run, "run")
    negated = {k: -v if "weight" in k else v for k, v in load_file("run/best.safetensors").items()}
    save_file(negated, "run/last.safetensors")
    document = sample_dev[0]
    out = cli(
        "inspect", "--model", "run", "--checkpoints", "--doc", document.id, "--html", "c.html"
    )
    assert "A: run (best)" in out.out and "B: run (last)" in out.out and "joins these" in out.out
    best, last = (
        replace(record(load_policy("run", weights=which), document), policy=f"run ({which})")
        for which in ("best", "last")
    )
    assert Path("c.html").read_text(encoding="utf-8") == view(best, last).html


def test_two_saved_trajectories_compare_as_their_models_do(cli, refusal):
    cli("inspect", *MEN, "--save", "a.json")
    cli("inspect", *MEN[2:], "--model", "oracle", "--save", "b.json")
    played = cli("inspect", *MEN, "--model", "oracle", "--html", "played.html").out
    assert cli("inspect", "a.json", "b.json", "--html", "saved.html").out == played
    assert Path("saved.html").read_bytes() == Path("played.html").read_bytes()
    cli("inspect", "--model", "oracle", "--data", "sample", "--save", "c.json")
    assert "different texts" in refusal("inspect", "a.json", "c.json")


def test_a_page_refuses_two_episodes_that_cannot_be_compared(story):
    played = record(StringMatch(), story)
    with pytest.raises(InputError, match=r"rewards in B³ F1.* and the other in MUC"):
        view(played, played.replay("muc"))
    with pytest.raises(InputError, match="different gold"):
        view(played, record(StringMatch(), story.without_clusters()))


@pytest.mark.parametrize("character", ["a", "e\u0301", "👨\u200d👩\u200d👧", "🇳🇱", "👍🏽"])
def test_a_long_mention_is_cut_between_characters(character):
    document = Document("long", [character * 40, character * 41])
    assert short(document, Span(0, 1)) == character * 40
    assert short(document, Span(1, 2)) == character * 39 + "…"


def test_a_model_with_drop_trains_and_its_drops_are_inspected(cli, refusal):
    flags = ["--policy.drop", "true", "--detector", "RuleDetector"]
    cli(
        "train", "--config", "sample", *flags, "--pretrain_epochs", 1, "--epochs", 1, "--out", "run"
    )
    model = ["--model", "run", "--data", "men.brackets"]
    out = cli("inspect", *model, "--force", "1=9", "--step", 1, "--save", "t.json").out
    assert "forced 9: drop" in out and re.search(r"^9 +chosen +drop", out, re.M)
    assert not re.search(r"^[1-8] ", out, re.M)
    assert all((0, 1) not in cluster for cluster in read_trajectory("t.json").clusters)
    assert "step 1 has actions 0 to 0 and 9" in refusal("inspect", *model, "--force", "1=1")
    causes = json.loads(cli("evaluate", "--model", "run", "--breakdown", "--json").out)
    assert "causes" in json.dumps(causes)


@pytest.mark.parametrize("field", ["policy", "agenda", "reward", "singletons", "corpus_singletons"])
def test_no_text_of_a_saved_trajectory_is_obeyed(capsys, tmp_path, field):
    escape = "\x1b[2J\x9b"
    tokens = [f"{escape}Ann", "met", f"{escape}Ann", "and", "her"]
    document = Document(escape, tokens, clusters=[[(0, 1), (4, 5)], [(2, 3)]], genre=escape)
    one, other = tmp_path / "a.json", tmp_path / "b.json"
    write_trajectory(record(StringMatch(), document, force={1: 0}), one)
    write_trajectory(replace(record(StringMatch(), document), **{field: escape}), other)
    for flags in ([], ["--step", 1], ["--costliest", 2], ["--reward", "muc"], [one]):
        for path in (one, other):
            main(["inspect", str(path), *map(str, flags)])
            shown = "".join(capsys.readouterr())
            assert r"\x1b[2J\x9b" in shown and not {"\x1b", "\x9b"} & set(shown)
