"""Agent against ranker by the length of the text, with gold mentions and singletons kept.

It trains whatever is not trained yet, prints the tables as Markdown, and draws length.png.

python studies/length.py
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from intervals import BySeed, counts_of, figures, print_table
from matplotlib.figure import Figure

from clustercoref import Document, load_corpus
from clustercoref.agents import BatchPolicy
from clustercoref.experiments import evaluate, load_config, load_policy, sweep, train
from clustercoref.metrics import Scores

SWEEP, RUNS = Path(__file__).with_suffix(".yaml"), Path("runs/length")
SYSTEMS = {"ranker": {"policy": "MentionRanker"}, "agent": {}}
SEEDS, CUT = range(3), 2000  # tokens, as in LitBank
BIASES = (0, -0.5, -1)
PANELS = {"openboek": "OpenBoek's test texts", "fr-litbank": "Manon Lescaut"}
LENGTHS = {"openboek": (1000, 3000, 10_000), "fr-litbank": (1000, 3000, 10_000, 72_000)}


def cut(documents: list[Document], length: int) -> list[Document]:
    """Even stretches of about so many tokens, each with its own mentions and entities alone.

    Each keeps the whole text, so that the encoder's cache serves it.
    """
    stretches = []
    for text in documents:
        edges = np.linspace(0, len(text.tokens), 1 + max(round(len(text.tokens) / length), 1))
        for start, end in pairwise(edges):
            clusters = [[s for s in spans if start <= s.start < end] for spans in text.clusters]
            stretches.append(replace(text.with_clusters(clusters), id=f"{text.id} {start:.0f}"))
    return stretches


def with_best_bias(
    policy: Any, dev: list[Document], biases: Sequence[float] = BIASES
) -> BatchPolicy:
    """Agent and ranker differ in how readily they merge, so each run gets its own pass bias."""

    def score(bias: float) -> float:
        policy.pass_bias = bias
        return evaluate(policy, dev).scores.conll

    policy.pass_bias = max(biases, key=score)
    return policy


def trained(corpus: str, system: str) -> list[BatchPolicy]:
    folders = (RUNS / f"{corpus}-{system}_seed={seed}" for seed in SEEDS)
    return [with_best_bias(load_policy(folder), load_corpus(corpus)) for folder in folders]


def trained_on_cut_texts(corpus: str, system: str) -> BatchPolicy:
    """No whole text has a say in it, not even in the choice of its best epoch."""
    data = {split: cut(load_corpus(corpus, split), CUT) for split in ("train", "dev")}
    config = load_config(corpus, {**SYSTEMS[system], "piece_size": None, "best_among": "learner"})
    run = train(config, RUNS.with_name("length-cut") / f"{corpus}-{system}", True, data=data)
    return with_best_bias(run.policy, data["dev"])


def f1(by_seed: BySeed) -> list[float]:
    return [100 * Scores.of(counts, "keep").conll for counts in by_seed]


def main() -> None:
    figure, rows = Figure(figsize=(9, 3.6), layout="constrained"), {}
    for corpus, axes in zip(PANELS, figure.subplots(1, 2, sharey=True), strict=True):
        policies = {system: trained(corpus, system) for system in SYSTEMS}
        test = load_corpus(corpus, "test")
        whole = ([counts_of(policy, test) for policy in of] for of in policies.values())
        rows[corpus] = figures(*whole)
        carried = ([counts_of(trained_on_cut_texts(corpus, system), test)] for system in SYSTEMS)
        rows[f"{corpus}, trained on cut texts"] = figures(*carried)

        plotted = [text for text in test if corpus == "openboek" or text.id == "Manon_Lescaut"]
        lengths, scores = LENGTHS[corpus], {}
        for system, length in product(SYSTEMS, lengths):
            texts = cut(plotted, length)
            scores[system, length] = f1([counts_of(policy, texts) for policy in policies[system]])
            print(corpus, system, length, np.round(scores[system, length], 2), file=sys.stderr)
        for system, marker in zip(SYSTEMS, "so", strict=True):
            table = np.array([scores[system, length] for length in lengths])
            axes.plot(lengths, table.mean(1), marker=marker, label=system)
            axes.fill_between(lengths, table.min(1), table.max(1), alpha=0.15)
        axes.set(xscale="log", title=PANELS[corpus], xlabel="tokens in an episode")
        axes.set_xticks(lengths, [f"{length:,}" for length in lengths])
        axes.minorticks_off()
    figure.axes[0].set_ylabel("CoNLL F1")
    figure.axes[0].legend()
    figure.savefig("length.png", dpi=110)
    print_table("whole test texts of", rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    if failed := [str(run) for run in sweep(SWEEP, RUNS).runs if run.state != "done"]:
        sys.exit("\n".join(failed))
    main()
