import gc
import json
from collections.abc import Sequence

from clustercoref.errors import located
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
    parser.add_argument("--json", action="store_true", help="print one object, with fractions")
    args = parser.parse_args(argv)

    gc.disable()  # documents hold no cycles, and looking for some would take a fifth of the time
    try:
        scores, documents = _score(args.key, args.response, args.singletons, args.match)
    finally:
        gc.enable()
    if args.json:
        print(json.dumps(scores.as_dict()))
    else:
        print_scores(scores, f"{documents} document(s), {args.match} match")


def _score(key_path: str, response_path: str, singletons: str, match: str) -> tuple[Scores, int]:
    """Apart from `run`, so that the documents are freed before the collector is back on."""
    key, response = read_documents(key_path), read_documents(response_path)
    with located(f"{response_path} against {key_path}"):
        return score_documents(key, response, singletons, match), len(key)


def print_scores(scores: Scores, subject: str) -> None:
    print(printable(f"{subject}, singletons {SINGLETON_SETTINGS[scores.singletons]}"))
    rows = [
        [TITLES[name], *(f"{100 * value:.2f}" for value in score)]
        for name, score in scores.by_metric.items()
    ]
    conll = [TITLES["conll"], "", "", f"{100 * scores.conll:.2f}"]
    print_table(["metric", "recall", "precision", "F1"], [*rows, conll])
