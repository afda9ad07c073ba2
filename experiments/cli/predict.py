import json
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from clustercoref.agents import Prediction, Resolver, record
from clustercoref.agents.resolving.language import Reader
from clustercoref.agents.resolving.resolver import Request, as_read, resolve_each, resolver_for
from clustercoref.document import Document, check_language
from clustercoref.errors import InputError, check_range, located
from clustercoref.experiments.cli.disguised_corpora import format_in
from clustercoref.experiments.cli.formats import formats_among
from clustercoref.experiments.cli.garbage_collection import collection_paused
from clustercoref.experiments.cli.lines import Lines
from clustercoref.experiments.cli.model_and_data import (
    add_detector_flag,
    add_expectation_flags,
    add_language_flags,
    add_loading_flags,
    choose_expectation,
    input_paths,
)
from clustercoref.experiments.cli.outputs import Outputs, add_overwrite_flag, check_key_of_output
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.inspection.colouring import print_clusters, print_entities
from clustercoref.experiments.inspection.viewer.page import view
from clustercoref.experiments.runs.languages import usual_language
from clustercoref.experiments.runs.models import load
from clustercoref.experiments.runs.names import ENGLISH, MULTILINGUAL, run_of
from clustercoref.experiments.runs.training_data import training_data_of
from clustercoref.files import decode, replacing
from clustercoref.formats import (
    FORMATS,
    is_corpus_file,
    jsonlines,
    output_format,
    read_documents,
    write_documents,
)
from clustercoref.formats.text import MAX_TOKENS, Tokenised, check_length, most_characters
from clustercoref.terminal import printable, progress, say

_CHUNK = 2**20  # bytes


def run(argv: Sequence[str]) -> None:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    if args.html and args.html.suffix.lower() != ".html":
        parser.error("--html must end in .html")
    check_range("--max-tokens", args.max_tokens, 1, 10**12)
    check_language(args.language)
    if args.output:
        output_format(args.output)
    files = ["/dev/stdin" if name == "-" else name for name in args.files]  # it may be redirected
    with collection_paused():  # this imports torch and spaCy
        stored_files = input_paths([args.model, args.detector])
        outputs = Outputs("predict", files + stored_files, args.overwrite)
        outputs.check(args.output, args.html)
        named = zip(args.files, formats_among(args.files, args.format), strict=True)
        usual = usual_language(stored) if args.model and (stored := run_of(args.model)) else None
        reader = Reader(args.language, usual, args.max_tokens)
        inputs = [_open(name, of, reader, args) for name, of in named]
    count = sum(map(len, inputs))
    if args.html and count != 1:
        raise InputError("--html takes one text")
    if args.output:
        _check_names(inputs)

    with collection_paused():
        resolver = load(
            args.model,
            detector=args.detector,
            device=args.device,
            allow=args.allow,
            max_tokens=args.max_tokens,
            scheme=args.scheme,
        )
    _playing_as_asked(resolver, args)
    if others := resolver._for_other_languages:
        resolver._for_other_languages = cache(lambda: _playing_as_asked(others(), args))
    use_fast_matrices()
    documents = _resolved(resolver, chain.from_iterable(inputs), count, args)
    if args.output:
        with outputs.writing(args.output) as path:
            _write(documents, path, has_only_lines=all(isinstance(one, Lines) for one in inputs))
        say(f"wrote {args.output}")
    else:
        deque(documents, maxlen=0)
    if args.html:
        _write_page(resolver, next(chain.from_iterable(inputs)), args)


def _playing_as_asked(resolver: Resolver, args: Namespace) -> Resolver:
    """A run plays for the metric that it was scored by, whichever mentions are then shown."""
    data, shown = training_data_of(resolver.policy), "keep" if args.singletons else "drop"
    choose_expectation(resolver.policy, args, (data and data.config.singletons) or shown)
    return resolver


def _resolved(
    resolver: Resolver, sources: Iterable[Tokenised], count: int, args: Namespace
) -> Iterator[Document]:
    """Each is printed as it comes."""
    is_gold = args.mentions == "gold"
    requests = (Request(one, one.document.mentions if is_gold else None) for one in sources)
    prints = args.json or args.rewrite or args.entities or not args.output
    is_in_the_way = prints and sys.stdout.isatty()  # the bar would write over the output
    shown = range(count) if is_in_the_way else progress(range(count), "predicting", fewest=20)
    for _, prediction in zip(shown, resolve_each(resolver, requests, args.singletons), strict=True):
        _print(prediction, args, named=count > 1)
        sys.stdout.flush()
        yield prediction.document


def _write(documents: Iterable[Document], path: Path, has_only_lines: bool) -> None:
    """From JSON Lines to JSON Lines nothing can be lost, so there no document has to wait."""
    if not has_only_lines or output_format(path) is not FORMATS["jsonl"]:
        write_documents(documents, path)
        return
    with (
        replacing(path) as unfinished,
        unfinished.open("w", encoding="utf-8", newline="\n") as file,
    ):
        file.writelines(map(jsonlines.write, documents))


def _check_names(inputs: Iterable[Lines | list[Tokenised]]) -> None:
    seen = set()
    for one in inputs:
        for name in one.names() if isinstance(one, Lines) else (s.document.id for s in one):
            if name in seen:
                raise InputError(
                    f"--output needs the inputs to have different names, and {name!r} is used twice"
                )
            seen.add(name)


def _parser() -> CommandParser:
    parser = CommandParser("predict")
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="UTF-8 text, a corpus file, or - for standard input",
    )
    add("--model", help="as for evaluate (default: general for English, or else multilingual)")
    add_language_flags(parser)
    add("--singletons", action="store_true", help="keep the mentions that join no other")
    add("--mentions", choices=["predicted", "gold"], help="gold: those that a corpus file marks")
    add("--format", choices=[*FORMATS, "text"], help="of files whose extension does not say")
    add_detector_flag(parser)
    add_expectation_flags(parser)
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


def _open(
    name: str, format: str | None, reader: Reader, args: Namespace
) -> Lines | list[Tokenised]:
    path = Path(name).expanduser()
    is_lines = format == "jsonl" if format else path.name.lower().endswith(FORMATS["jsonl"].endings)
    if is_lines and name != "-" and not path.is_dir():
        return Lines(path, reader, needs_gold=args.mentions == "gold")
    return list(_read(name, format, reader, args))


def _read(name: str, format: str | None, reader: Reader, args: Namespace) -> Iterator[Tokenised]:
    path = Path(name).expanduser()
    if format != "text" and (format or is_corpus_file(path)):
        if name == "-":
            raise InputError("standard input is read as raw text; --format needs a file")
        documents = read_documents(path, format)
        check_key_of_output(args.output, documents)
        for document in documents:
            with located(name):
                check_length(len(document.tokens), args.max_tokens)
            yield reader.document(document)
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
        yield reader.text(text, "stdin" if name == "-" else name)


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
    resolver = resolver_for(resolver, source.document)
    name = args.model or (ENGLISH if resolver.policy._only_english else MULTILINGUAL)
    detector = args.mentions if args.mentions == "gold" else resolver.detector
    played = record(resolver.policy, as_read(source), mentions=detector)
    view(replace(played, policy=name)).save(args.html)
    say(f"wrote {args.html}")
