from collections.abc import Sequence
from pathlib import Path

from clustercoref.experiments.cli.formats import add_format_flag, formats_among
from clustercoref.experiments.cli.outputs import Outputs, add_overwrite_flag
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
    add_overwrite_flag(parser)
    parser.add_argument(
        "--lossy",
        action="store_true",
        help="leave out the zeros, parts of mentions, Bridge and SplitAnte that OUT cannot hold",
    )
    args = parser.parse_args(argv)

    of_source, _ = formats_among([args.source, args.target], args.format)
    of_target = None if is_corpus_file(args.target) else args.format
    written = output_format(args.target, of_target)
    # The target is gold, so only a conversion of the same source may replace it.
    command = f"convert {args.source.expanduser().resolve()}"
    outputs = Outputs(command, [args.source], args.overwrite)
    outputs.check(args.target)
    documents = read_documents(args.source, of_source)
    with outputs.writing(args.target) as path:
        write_documents(documents, path, of_target, lossy=args.lossy)
    warn_of_unread(args.source, of_source, written)
    clusters = sum(len(document.clusters) for document in documents)
    say(f"wrote {len(documents)} document(s) with {clusters} cluster(s) to {args.target}")
