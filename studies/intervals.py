"""Tables with intervals over seeds and documents, for studies that `compare` cannot express."""

from collections.abc import Iterable, Mapping, Sequence

from clustercoref import Document
from clustercoref.agents import BatchPolicy
from clustercoref.experiments import evaluate
from clustercoref.experiments.evaluation.comparison.bootstrap import Estimate, resampled_scores
from clustercoref.metrics.scores import Counts, count

BySeed = Sequence[list[Counts]]


def counts_of(policy: BatchPolicy, gold: Sequence[Document], beam: int = 1) -> list[Counts]:
    found = evaluate(policy, gold, beam=beam).documents
    return [count(a.clusters, b.clusters, "keep") for a, b in zip(gold, found, strict=True)]


def figures(baseline: BySeed, system: BySeed) -> list[str]:
    """Both CoNLL F1s, their difference and its 95% interval."""
    results = [{0: dict(enumerate(by_seed))} for by_seed in (baseline, system)]
    ours, theirs = 100 * resampled_scores(results, "conll")[::-1]
    gain, low, high = Estimate.of(ours - theirs)
    return [f"{theirs[0]:.2f}", f"{ours[0]:.2f}", f"{gain:+.2f}", f"{low:+.2f} to {high:+.2f}"]


def print_table(first: str, rows: Mapping[str, Iterable[str]]) -> None:
    headings = [first, "ranker", "agent", "difference", "95% interval"]
    table(headings, ([name, *cells] for name, cells in rows.items()))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [headings, ["---", *["---:"] * (len(headings) - 1)], *rows]
    print("", *(f"| {' | '.join(cells)} |" for cells in lines), sep="\n", flush=True)
