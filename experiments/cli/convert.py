from collections.abc import Sequence
from pathlib import Path

from clustercoref.experiments.cli.formats import add_format_flag, formats_among
from clustercoref.experiments.cli.outputs import check_documents_output
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.formats import (
    is_corpus_file,
    output_format,
    read_documents,
    warn_of_unread,
    write_documents,
)
from clustercoref.terminal import say


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("convert")
    parser.add_argument("source", metavar="IN", type=Path, help="a file or a folder")
    parser.add_argument(
        "target", metavar="OUT", type=Path, help="a .conll, .conllu, .jsonl or .brackets file"
    )
    add_format_flag(parser)
    args = parser.parse_args(argv)

    of_source, _ = formats_among([args.source, args.target], args.format)
    of_target = None if is_corpus_file(args.target) else args.format
    check_documents_output(args.target, [args.source], of_target)
    documents = read_documents(args.source, of_source)
    write_documents(documents, args.target, of_target)
    warn_of_unread(args.source, of_source, output_format(args.target, of_target))
    clusters = sum(len(document.clusters) for document in documents)
    say(f"wrote {len(documents)} document(s) with {clusters} cluster(s) to {args.target}")
