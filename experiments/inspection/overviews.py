"""Whole trajectories in the terminal: a list of them, one's outcome, and two side by side."""

from collections.abc import Sequence
from math import inf

from clustercoref.document import Document
from clustercoref.envs import Trajectory
from clustercoref.experiments.console import print_table
from clustercoref.experiments.inspection.differences import differences
from clustercoref.experiments.inspection.figures import points
from clustercoref.experiments.inspection.wording import group, in_context, reward_title
from clustercoref.metrics import score_clusters
from clustercoref.metrics.table import SINGLETON_SETTINGS
from clustercoref.terminal import printable

_SIDES = "AB"


def print_documents(documents: Sequence[Sequence[Trajectory]], singletons: str) -> None:
    """Each document has a trajectory per model. Worst first, or for two models, A's worst loss."""
    rows = []
    for trajectories in documents:
        first, figures, order = trajectories[0], [], _standing(trajectories, singletons)
        if first.has_gold:
            scores = [_conll(trajectory, singletons) for trajectory in trajectories]
            harmful = str(sum(step.harmful for step in first.steps))
            figures = [*(f"{s:.2f}" for s in scores), f"{order:+.2f}" if scores[1:] else harmful]
        rows.append((order, [first.document.id, str(len(first.mentions)), *figures]))
    two = len(documents[0]) == 2
    actions = "merges and drops" if any(played[0].drop for played in documents) else "merges"
    columns = ["A", "B", "A - B"] if two else ["CoNLL F1", f"harmful {actions}"]
    measure = f"CoNLL F1, singletons {SINGLETON_SETTINGS[singletons]}"
    if not any(trajectories[0].has_gold for trajectories in documents):
        columns, measure = [], "There is no gold"
    if two:
        print(printable(f"A: {documents[0][0].policy}, B: {documents[0][1].policy}"))
    print(f"{measure}; --doc ID shows a document")
    print_table(["document", "mentions", *columns], [row for _, row in sorted(rows)])


def worst(documents: Sequence[Sequence[Trajectory]], singletons: str) -> Document:
    """By the measure that `print_documents` sorts by."""
    return min(documents, key=lambda played: _standing(played, singletons))[0].document


def print_outcome(trajectory: Trajectory, singletons: str, label: str = "") -> None:
    t = trajectory
    sizes = f"{len(t.mentions)} mentions, {len(t.steps)} steps, {len(t.clusters)} clusters"
    print(printable(f"{label}{t.policy} on {t.document.id} ({t.agenda}): {sizes}"))
    if not t.has_gold:
        print("  There is no gold, so there are no rewards.")
        return
    print(printable(f"  {reward_title(t)}: {points(t.first_score)} -> {points(t.final_score)}"))
    print(f"  CoNLL F1, singletons {SINGLETON_SETTINGS[singletons]}: {_conll(t, singletons):.2f}")


def print_change(before: Trajectory, after: Trajectory, singletons: str) -> None:
    """What forcing did."""
    print("\nAt the end, without and with forcing:")
    print(f"  clusters: {len(before.clusters)} -> {len(after.clusters)}")
    if before.has_gold:
        conll = f"CoNLL F1, singletons {SINGLETON_SETTINGS[singletons]}"
        for title, (old, new) in {
            reward_title(before): [100 * t.final_score for t in (before, after)],
            conll: [_conll(t, singletons) for t in (before, after)],
        }.items():
            print(f"  {title}: {old:.2f} -> {new:.2f} ({new - old:+.2f})")


def print_differences(first: Trajectory, second: Trajectory, singletons: str) -> None:
    document = first.document
    for side, trajectory in zip(_SIDES, (first, second), strict=True):
        print_outcome(trajectory, singletons, f"{side}: ")
    found = differences(first.clusters, second.clusters, document.clusters)
    if not found:
        print("\nTheir clusters are the same.")
    for difference in found:
        verdict = ""
        if first.has_gold:
            right = "neither" if difference.right is None else _SIDES[difference.right]
            pairs = f"{difference.coreferent_pairs} of {difference.pairs} pairs corefer"
            verdict = f"; {right} is right ({pairs})"
        print(f"\nOnly {_SIDES[difference.joiner]} joins these{verdict}:")
        for spans in difference.groups:
            print(printable(f"  {group(document, spans)}, from: {in_context(document, spans[0])}"))


def _conll(trajectory: Trajectory, singletons: str) -> float:
    return 100 * score_clusters(trajectory.document.clusters, trajectory.clusters, singletons).conll


def _standing(trajectories: Sequence[Trajectory], singletons: str) -> float:
    """One model's CoNLL F1, or A's lead over B. A document without gold comes last."""
    if not trajectories[0].has_gold:
        return inf
    first, *others = (_conll(trajectory, singletons) for trajectory in trajectories)
    return first - sum(others)
