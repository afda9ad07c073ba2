"""What `breakdown` returns, in the terminal."""

from typing import Any

from clustercoref.experiments.console import print_table

_CAUSES = {
    "detection": "mention not detected, or spurious",
    "not_offered": "right candidate not offered",
    "passed": "the policy passed",
    "chose_wrongly": "the policy chose wrongly",
}


def print_breakdown(result: dict[str, Any]) -> None:
    def percent(value: float | None) -> str:
        return "" if value is None else f"{100 * value:.1f}"

    rows = [
        [group, str(n["gold"]), percent(n["recall"]), str(n["made"]), percent(n["precision"])]
        for group, n in result["links"].items()
    ]
    print()
    print_table(["anaphor", "in the gold", "recall", "resolved", "precision"], rows)
    print()
    causes = [[_CAUSES[cause], *map(str, n.values())] for cause, n in result["causes"].items()]
    print_table(["cause", "missed", "wrong"], causes)
    print()
    offers = [[d, str(n["anaphors"]), percent(n["recall"])] for d, n in result["on_offer"].items()]
    print_table(["mentions back", "anaphors", "right cluster on offer"], offers)
    count, accuracy = result["third_person"].values()
    print(f"\naccuracy on {count} third-person pronouns: {percent(accuracy) or 'undefined'}")
    conll = 100 * result["oracle"]["conll"]
    print(f"oracle on the same mentions and candidates: CoNLL F1 {conll:.2f}")
