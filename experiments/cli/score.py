import json
from argparse import Namespace
from collections.abc import Sequence

from clustercoref.errors import located
from clustercoref.experiments.cli.formats import add_format_flag, formats_among
from clustercoref.experiments.cli.garbage_collection import collection_paused
from clustercoref.experiments.cli.outputs import check_only_gold
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.console import print_table
from clustercoref.formats import read_documents
from clustercoref.metrics import Scores, score_documents
from clustercoref.metrics.definitions import TITLES
from clustercoref.metrics.matching import MATCHES
from clustercoref.metrics.table import SINGLETON_SETTINGS
from clustercoref.terminal import printable


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("score")
    parser.add_argument("key", help="the gold file or folder")
    parser.add_argument("response", help="the system's file or folder")
    parser.add_argument(
        "--singletons",
        choices=SINGLETON_SETTINGS,
        default="keep",
        help="drop removes clusters of one mention from both sides (default: keep)",
    )
    parser.add_argument(
        "--match", choices=MATCHES, default="exact", help="of mentions (default: exact)"
    )
    add_format_flag(parser)
    parser.add_argument(
        "--ignore-words", action="store_true", help="score even if the two sides' words differ"
    )
    parser.add_argument("--json", action="store_true", help="print one object, with fractions")
    args = parser.parse_args(argv)

    with collection_paused():  # documents hold no cycles
        scores, documents = _score(args)
    if args.json:
        print(json.dumps(scores.as_dict()))
    else:
        print_scores(scores, f"{documents} document(s), {args.match} match")


def _score(args: Namespace) -> tuple[Scores, int]:
    """Apart from `run`, so that the documents are freed before the collector is back on."""
    of_key, of_response = formats_among([args.key, args.response], args.format)
    check_only_gold([args.key])
    key = read_documents(args.key, of_key)
    response = read_documents(args.response, of_response, response=True)
    with located(f"{args.response} against {args.key}"):
        scores = score_documents(
            key, response, args.singletons, args.match, ignore_words=args.ignore_words
        )
    return scores, len(key)


def print_scores(scores: Scores, subject: str) -> None:
    print(printable(f"{subject}, singletons {SINGLETON_SETTINGS[scores.singletons]}"))
    rows = [
        [TITLES[name], *(f"{100 * value:.2f}" for value in score)]
        for name, score in scores.by_metric.items()
    ]
    conll = [TITLES["conll"], "", "", f"{100 * scores.conll:.2f}"]
    print_table(["metric", "recall", "precision", "F1"], [*rows, conll])
