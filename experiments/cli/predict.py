import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from clustercoref.agents import Prediction, Resolver, record
from clustercoref.agents.resolving.resolver import as_read, resolve_tokenised
from clustercoref.errors import InputError, check_range, located
from clustercoref.experiments.cli.disguised_corpora import format_in
from clustercoref.experiments.cli.formats import formats_among
from clustercoref.experiments.cli.garbage_collection import collection_paused
from clustercoref.experiments.cli.model_and_data import (
    add_detector_flag,
    add_loading_flags,
    input_paths,
)
from clustercoref.experiments.cli.outputs import Outputs, add_overwrite_flag, check_key_of_output
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.inspection.colouring import print_clusters, print_entities
from clustercoref.experiments.inspection.viewer.page import view
from clustercoref.experiments.runs.models import load
from clustercoref.experiments.runs.names import run_of
from clustercoref.files import decode
from clustercoref.formats import (
    FORMATS,
    is_corpus_file,
    output_format,
    read_documents,
    write_documents,
)
from clustercoref.formats.text import MAX_TOKENS, Tokenised, check_length, most_characters, tokenise
from clustercoref.terminal import printable, say

_CHUNK = 2**20  # bytes


def run(argv: Sequence[str]) -> None:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    if args.html and args.html.suffix.lower() != ".html":
        parser.error("--html must end in .html")
    check_range("--max-tokens", args.max_tokens, 1, 10**12)
    if args.output:
        output_format(args.output)
    files = ["/dev/stdin" if name == "-" else name for name in args.files]  # it may be redirected
    outputs = Outputs("predict", files + input_paths([args.model, args.detector]), args.overwrite)
    outputs.check(args.output, args.html)
    inputs = zip(args.files, formats_among(args.files, args.format), strict=True)
    with collection_paused():  # this imports torch and spaCy
        language = stored.config.data.language if (stored := run_of(args.model)) else None
        sources = [source for name, of in inputs for source in _read(name, of, language, args)]
    if args.html and len(sources) != 1:
        raise InputError("--html takes one text")
    if args.output and len({source.document.id for source in sources}) < len(sources):
        raise InputError("--output needs the inputs to have different names")

    with collection_paused():
        resolver = load(
            args.model,
            detector=args.detector,
            device=args.device,
            allow=args.allow,
            max_tokens=args.max_tokens,
        )
    use_fast_matrices()
    documents = []
    for source in sources:
        mentions = source.document.mentions if args.mentions == "gold" else None
        prediction = resolve_tokenised(resolver, source, mentions, args.singletons)
        documents.append(prediction.document)
        _print(prediction, args, named=len(sources) > 1)
    if args.output:
        with outputs.writing(args.output) as path:
            write_documents(documents, path)
        say(f"wrote {args.output}")
    if args.html:
        _write_page(resolver, sources[0], args)


def _parser() -> CommandParser:
    parser = CommandParser("predict")
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="UTF-8 text, a corpus file, or - for standard input",
    )
    add("--model", default="general", help="general (the default), literary, or as for evaluate")
    add("--singletons", action="store_true", help="keep the mentions that join no other")
    add("--mentions", choices=["predicted", "gold"], help="gold: those that a corpus file marks")
    add("--format", choices=[*FORMATS, "text"], help="of files whose extension does not say")
    add_detector_flag(parser)
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--json", action="store_true", help="print a line per document")
    shown.add_argument("--rewrite", action="store_true", help="print names in place of pronouns")
    shown.add_argument("--entities", action="store_true", help="list the most mentioned ones")
    add("--output", type=Path, metavar="FILE", help="write the clusters in a corpus format")
    add("--html", type=Path, metavar="FILE", help="write the replay page")
    add_overwrite_flag(parser)
    add("--max-tokens", type=int, default=MAX_TOKENS, metavar="N", help="of a text (%(default)s)")
    add_loading_flags(parser)
    return parser


def _read(
    name: str, format: str | None, language: str | None, args: Namespace
) -> Iterator[Tokenised]:
    path = Path(name).expanduser()
    if format != "text" and (format or is_corpus_file(path)):
        if name == "-":
            raise InputError("standard input is read as raw text; --format needs a file")
        documents = read_documents(path, format)
        check_key_of_output(args.output, documents)
        for document in documents:
            with located(name):
                check_length(len(document.tokens), args.max_tokens)
            yield Tokenised.of(replace(document, language=language))
        return
    if args.mentions == "gold":
        raise InputError(
            f"{name}: --mentions gold needs a corpus file, and without --format this is raw text"
        )
    if name != "-" and not path.is_file() and not path.is_fifo():
        raise InputError(f"{name}: {'a folder, not a text' if path.is_dir() else 'no such file'}")
    with nullcontext(sys.stdin.buffer) if name == "-" else path.open("rb") as stream:
        chunks = iter(partial(stream.read, _CHUNK), b"")
        data = b"".join(islice(chunks, most_characters(args.max_tokens + 1) // _CHUNK + 1))
    with located(name):
        check_length(len(data) // most_characters(1), args.max_tokens)
    text = decode(data, name)
    if not format and (likely := format_in(text)):
        advice = "save it to a file and add" if name == "-" else "add"
        raise InputError(
            f"{name} looks like the corpus format {likely}; {advice} --format {likely}, or add "
            "--format text if it is prose"
        )
    with located(name):
        yield tokenise(
            text, "stdin" if name == "-" else name, max_tokens=args.max_tokens, language=language
        )


def _print(prediction: Prediction, args: Namespace, named: bool) -> None:
    if args.json:
        print(json.dumps(prediction.as_dict()))
    elif args.rewrite and not sys.stdout.isatty():
        text = prediction.rewritten()  # with the input's own line ends
        sys.stdout.buffer.write((text + "\n" * (named and not text.endswith("\n"))).encode())
    elif args.rewrite:
        print("\n".join(map(printable, prediction.rewritten().splitlines())))
    elif args.entities:
        print_entities(prediction, prediction.document.id if named else None)
    elif not (args.output or args.html):
        print_clusters(prediction, prediction.document.id if named else None)


def _write_page(resolver: Resolver, source: Tokenised, args: Namespace) -> None:
    detector = args.mentions if args.mentions == "gold" else resolver.detector
    played = record(resolver.policy, as_read(source), mentions=detector)
    view(replace(played, policy=args.model)).save(args.html)
    say(f"wrote {args.html}")
