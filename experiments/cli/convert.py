from collections.abc import Sequence
from pathlib import Path

from clustercoref.experiments.cli.outputs import check_documents_output
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.console import say
from clustercoref.formats import read_documents, warn_of_unread, write_documents


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("convert")
    parser.add_argument("source", metavar="IN", type=Path, help="a file or a folder")
    parser.add_argument(
        "target", metavar="OUT", type=Path, help="a .conll, .conllu, .jsonl or .brackets file"
    )
    args = parser.parse_args(argv)

    check_documents_output(args.target, [args.source])
    documents = read_documents(args.source)
    write_documents(documents, args.target)
    warn_of_unread(args.source)
    clusters = sum(len(document.clusters) for document in documents)
    say(f"wrote {len(documents)} document(s) with {clusters} cluster(s) to {args.target}")
