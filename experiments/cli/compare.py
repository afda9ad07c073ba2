from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from clustercoref.errors import InputError, unknown
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.cli.subject import add_loading_flags
from clustercoref.experiments.evaluation.comparison.bootstrap import Estimate, resampled_scores
from clustercoref.experiments.evaluation.comparison.results import Results, score_systems
from clustercoref.experiments.evaluation.comparison.systems import System, find_runs, group
from clustercoref.experiments.evaluation.comparison.tables import PRINTERS, Row
from clustercoref.metrics.definitions import TITLES
from clustercoref.metrics.table import SINGLETON_SETTINGS

_PICTURES = (".png", ".svg", ".pdf")


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("compare")
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="DIR", help="run folders, or folders of them")
    add("--split", choices=["dev", "test"], default="dev", help="(default: dev)")
    add("--metric", choices=list(TITLES), default="conll", help="(default: conll)")
    add("--baseline", metavar="SYSTEM", help="what the differences are from (default: the first)")
    add("--format", choices=list(PRINTERS), default="table", help="(default: table)")
    add("--curves", type=Path, metavar="FILE", help="plot dev scores by epoch: .png, .svg or .pdf")
    add_loading_flags(parser)
    args = parser.parse_args(argv)
    if args.curves and args.curves.suffix.lower() not in _PICTURES:
        parser.error(f"--curves must end in {', '.join(_PICTURES)}")

    systems = group(find_runs(args.runs))
    names = [system.name for system in systems]
    if not systems:
        raise InputError("there is no finished run to compare")
    if args.baseline and args.baseline not in names:
        raise unknown("system", args.baseline, names)
    systems.sort(key=lambda system: system.name != args.baseline)

    use_fast_matrices()
    results = score_systems(systems, args.split, args.device, args.allow)
    draws = resampled_scores(results, args.metric)
    differences = [None, *map(Estimate.of, draws[1:] - draws[0])]
    rows = [
        Row(system.name, len(system.runs), Estimate.of(scores), difference)
        for system, scores, difference in zip(systems, draws, differences, strict=True)
    ]
    PRINTERS[args.format](rows, _caption(systems, results, args))
    if args.curves:
        from clustercoref.experiments.evaluation.comparison.curves import (
            plot_curves,  # slow to import
        )

        plot_curves(systems, args.metric, args.curves)


def _caption(systems: list[System], results: list[Results], args: Namespace) -> str:
    data = systems[0].runs[0].config.data
    folds = ", ".join(map(str, sorted({run.config.data.fold for run in systems[0].runs})))
    corpus = f"{data.name} {args.split}, fold {folds}" if data.name else f"own {args.split} files"
    documents = sum(len(next(iter(seeds.values()))) for seeds in results[0].values())
    few = min(len(seeds) for by_fold in results for seeds in by_fold.values()) < 2
    return (
        f"{TITLES[args.metric]} F1 on {corpus} ({documents} documents), "
        f"{systems[0].runs[0].config.mentions} mentions, singletons "
        f"{SINGLETON_SETTINGS[data.singletons or 'keep']}. Intervals are over seeds and documents"
        + ("; with one seed, they leave out the variation between seeds." if few else ".")
    )
