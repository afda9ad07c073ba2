"""Trains whatever of families.yaml is not trained yet, then prints the tables as Markdown.

python studies/families.py
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from intervals import table

from clustercoref.experiments import sweep
from clustercoref.metrics import Score

SWEEP, RUNS = Path(__file__).with_suffix(".yaml"), Path("runs/families")
UNTRAINED = {
    "litbank": ["string-match"],
    "ontogum": ["string-match", "hobbs", "hobbs --detector rules"],
}
METRICS = {"muc": "MUC", "b3": "B³", "ceafe": "CEAF-e", "conll": "CoNLL", "lea": "LEA"}
MATCHES = ("string match", "head match", "no match")
ANAPHORS = [*(f"{kind}, {match}" for kind in ("name", "nominal") for match in MATCHES), "pronoun"]


def clustercoref(*arguments: object) -> str:
    command = [sys.executable, "-m", "clustercoref.experiments", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def tested(model: str, corpus: str) -> Any:
    flags = ["--data", corpus, "--split", "test", "--breakdown", "--json"]
    return json.loads(clustercoref("evaluate", "--model", *model.split(), *flags))


def percent(value: float) -> str:
    return f"{100 * value:.1f}"


def f1_of(links: dict[str, int]) -> str:
    score = Score.of(links["right_gold"], links["gold"], links["right_made"], links["made"])
    return percent(score.f1)


def report(corpus: str) -> None:
    variants = yaml.safe_load(SWEEP.read_text())["variants"]
    runs = {v.removeprefix(f"{corpus}-"): RUNS / v for v in variants if v.startswith(corpus)}
    results = {
        name: tested(str(runs.get(name, name)), corpus) for name in [*UNTRAINED[corpus], *runs]
    }
    rows = []
    for name, result in results.items():
        epochs = json.loads((runs[name] / "history.json").read_text()) if name in runs else []
        f1 = [result[m] if m == "conll" else result[m]["f1"] for m in METRICS]
        pronouns = result["breakdown"]["third_person"]
        minutes = f"{sum(epoch['seconds'] for epoch in epochs) / 60:.1f}" if epochs else ""
        mentions = "predicted" if "detector" in result else "gold"
        rows.append([name, mentions, *map(percent, [*f1, pronouns["accuracy"]]), minutes])
    print(f"\n{corpus} test, singletons: {result['singletons']}")
    accuracy = f"{pronouns['pronouns']} pronouns"
    table(["system", "mentions", *METRICS.values(), accuracy, "minutes"], rows)

    links = {n: r["breakdown"]["links"] for n, r in results.items() if "detector" not in r}
    compared = [name for name in links if name.endswith(("ranker", "agent"))]
    table(
        ["anaphor", "in the gold", *compared],
        (
            [
                kind,
                str(links["agent"][kind]["gold"]),
                *(f1_of(links[n][kind]) for n in compared),
            ]
            for kind in ANAPHORS
        ),
    )


if __name__ == "__main__":
    if failed := [str(run) for run in sweep(SWEEP, RUNS).runs if run.state != "done"]:
        sys.exit("\n".join(failed))
    for corpus in UNTRAINED:
        report(corpus)
