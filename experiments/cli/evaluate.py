import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clustercoref.errors import InputError
from clustercoref.experiments.cli.model_and_data import (
    add_model_and_data_flags,
    add_unlabelled_flag,
    chosen_corpus,
    chosen_detector,
    chosen_policy,
    input_paths,
    parse_with_policy_flags,
)
from clustercoref.experiments.cli.outputs import Outputs, add_overwrite_flag, check_key_of_output
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.cli.score import print_scores
from clustercoref.experiments.evaluation.challenges import PROTOCOLS
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.experiments.inspection.breakdown import breakdown
from clustercoref.experiments.inspection.breakdown_tables import print_breakdown
from clustercoref.formats import write_documents
from clustercoref.terminal import printable


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("evaluate")
    add_model_and_data_flags(parser)
    add_unlabelled_flag(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="save the model's clusters")
    add_overwrite_flag(parser)
    parser.add_argument("--breakdown", action="store_true", help="add an analysis of the errors")
    parser.add_argument("--beam", type=int, default=1, help="games kept in a search (default: 1)")
    parser.add_argument("--json", action="store_true", help="print one object, with fractions")
    args = parse_with_policy_flags(parser, argv)

    corpus = chosen_corpus(args, args.model)
    if not any(document.clusters for document in corpus.documents):
        raise InputError(f"{corpus.title} has no gold clusters to score against")
    check_key_of_output(args.output, corpus.documents)
    inputs = input_paths([args.model, args.detector], args.data)
    outputs = Outputs("evaluate", inputs, args.overwrite)
    outputs.check(args.output)
    if args.breakdown and args.data in PROTOCOLS:
        raise InputError(f"--breakdown needs all mentions labelled, and {args.data} labels a few")
    if args.breakdown and args.beam != 1:
        raise InputError("--breakdown analyses greedy play, so it cannot go with --beam")
    if (args.draws or args.play_for) and args.beam != 1:
        raise InputError("--beam searches the policy's own game, so it cannot go with draws")
    policy = chosen_policy(args, args.model, corpus)
    detector = chosen_detector(args, policy, corpus)
    settings: dict[str, Any] = {
        "singletons": corpus.singletons,
        "mentions": detector or "gold",
        "allow_seen": corpus.allow_seen,
        "unlabelled": args.unlabelled,
    }
    use_fast_matrices()
    result = evaluate(policy, corpus.documents, beam=args.beam, **settings)
    if args.output:
        with outputs.writing(args.output) as path:
            write_documents(result.documents, path)
    protocol = PROTOCOLS.get(args.data)
    figures = result.as_dict()
    if protocol:
        figures = protocol.figures(args.split, result.documents, corpus.singletons)
    if args.breakdown:
        figures["breakdown"] = breakdown(policy, corpus.documents, **settings)
    if args.json:
        print(json.dumps(figures | {"seen": result.seen} if result.seen else figures))
        return

    size = f"{len(result.documents)} document(s)"
    seen = f", {result.seen} of them seen in training" if result.seen else ""
    mentions = "predicted" if detector else "gold"
    subject = f"{args.model} on {corpus.title}: {size}{seen}, {mentions} mentions"
    if protocol:
        print(printable(subject))
        protocol.show(figures)
    else:
        print_scores(result.scores, subject)
    if "detector" in figures:
        parts = (f"{name} {100 * value:.2f}" for name, value in figures["detector"].items())
        print(f"\nthe detector alone: {', '.join(parts).replace('f1', 'F1')}")
    if args.breakdown:
        print_breakdown(figures["breakdown"])
