from collections.abc import Sequence
from pathlib import Path

from clustercoref.corpora import CORPORA
from clustercoref.experiments.cli.model_and_data import (
    add_loading_flags,
    add_scoring_flags,
    add_unlabelled_flag,
)
from clustercoref.experiments.cli.outputs import Outputs, check_only_gold
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.evaluation.comparison.comparing import SCORED_SPLITS, compare
from clustercoref.experiments.evaluation.comparison.tables import FORMATS
from clustercoref.metrics.definitions import TITLES


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("compare")
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="DIR", help="run folders, or folders of them")
    add(
        "--data",
        action="append",
        default=[],
        help="a named corpus, a file or a folder; repeat it for more (default: the runs' own)",
    )
    add("--data-format", metavar="NAME", help="of those files, if their extensions do not say it")
    add("--split", choices=SCORED_SPLITS, default="dev", help="(default: dev)")
    add(
        "--metric",
        action="append",
        help=f"one or more of {','.join(TITLES)} (default: conll)",
    )
    add_scoring_flags(parser)
    add_unlabelled_flag(parser)
    add("--baseline", metavar="SYSTEM", help="what the differences are from (default: the first)")
    add("--format", choices=list(FORMATS), default="table", help="(default: table)")
    add("--curves", type=Path, metavar="FILE", help="plot dev scores by epoch: .png, .svg or .pdf")
    add_loading_flags(parser)
    options = vars(parser.parse_args(argv))
    format = options.pop("format")
    metrics = [name.strip() for name in ",".join(options.pop("metric") or ["conll"]).split(",")]

    files = [data for data in options["data"] if data not in CORPORA]
    check_only_gold(files)
    Outputs("compare", files).check(options["curves"])
    use_fast_matrices()
    print(compare(**options, metrics=metrics).text(format))
