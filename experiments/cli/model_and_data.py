"""The flags that name a model and the data to try it on."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from clustercoref.agents import MentionDetector, Policy, RuleDetector
from clustercoref.agents.core.model import detector_of
from clustercoref.corpora import CORPORA, SPLITS, load_corpus
from clustercoref.document import Document
from clustercoref.errors import InputError, warn
from clustercoref.experiments.cli.formats import add_format_flag
from clustercoref.experiments.cli.outputs import check_only_gold
from clustercoref.experiments.config.schema import DataConfig
from clustercoref.experiments.config.settings import flag_settings
from clustercoref.experiments.runs.models import (
    WEIGHTS,
    check_is_a_model,
    load_detector,
    load_policy,
)
from clustercoref.experiments.runs.names import BUILT_IN, BUNDLED, run_of
from clustercoref.experiments.runs.provenance import warn_of_seen
from clustercoref.files import PathLike
from clustercoref.metrics.table import SINGLETON_SETTINGS


class Corpus(NamedTuple):
    title: str
    documents: list[Document]
    singletons: str


def add_model_and_data_flags(parser: ArgumentParser, several_models: bool = False) -> None:
    add = parser.add_argument
    add(
        "--model",
        required=not several_models,
        action="append" if several_models else "store",
        help=f"a run folder, {', '.join([*BUNDLED, *BUILT_IN])}, or an import path",
    )
    add("--data", help=f"{', '.join(CORPORA)}, a file or a folder (default: the run's data)")
    add_format_flag(parser)
    add("--split", choices=SPLITS, default="dev", help="of a named corpus (default: dev)")
    add("--fold", type=int, help="of a named corpus (default: the run's fold, or 0)")
    add("--mentions", choices=["gold", "predicted"], help="(default: predicted, given a detector)")
    add_detector_flag(parser)
    add("--singletons", choices=SINGLETON_SETTINGS, help="(default: as the corpus or the run does)")
    add("--weights", choices=WEIGHTS, default="best", help="of a run (default: best)")
    add_loading_flags(parser)


def add_detector_flag(parser: ArgumentParser) -> None:
    kinds = "rules, rules:SPACY_MODEL, another model or an import path"
    parser.add_argument("--detector", help=f"in place of the model's own: {kinds}")


def add_loading_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--device", default="cpu", help="cpu, cuda, cuda:1 and so on (default: cpu)")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="CLASS",
        help="let someone else's run import this class",
    )


def parse_with_policy_flags(parser: ArgumentParser, argv: Sequence[str]) -> Namespace:
    """They are taken out first, or argparse would read their values as its own."""
    own, of_policy, rest = [], [], iter(argv)
    for argument in rest:
        if not argument.startswith("--policy."):
            own.append(argument)
        else:
            of_policy += [argument] if "=" in argument else [argument, *islice(rest, 1)]
    args = parser.parse_args(own)
    args.policy = {key.removeprefix("policy."): value for key, value, _ in flag_settings(of_policy)}
    return args


def chosen_policy(args: Namespace, model: str, corpus: Corpus) -> Policy:
    for run in filter(None, map(run_of, {model, args.detector or model})):
        warn_of_seen(run.record, corpus.documents, corpus.title)
    return load_policy(
        model, args.policy, weights=args.weights, device=args.device, allow=args.allow
    )


def chosen_detector(args: Namespace, model: str, policy: Policy) -> MentionDetector | None:
    """None stands for the gold mentions."""
    if args.mentions == "gold":
        if args.detector:
            raise InputError("--detector has no use with --mentions gold")
        return None
    if args.detector:
        return load_detector(args.detector, policy, device=args.device, allow=args.allow)
    if args.mentions and not detector_of(policy):
        warn(f"{model} has no mention detector, so rules stand in; --detector names another")
        return RuleDetector()
    return detector_of(policy)


def input_paths(models: Iterable[str | None], data: str | None = None) -> list[PathLike]:
    """The data, and each run's own files with those of all its splits."""
    paths: list[PathLike] = [data] if data and data not in CORPORA else []
    for run in map(run_of, filter(None, models)):
        if run and run.exists():
            paths += [run.folder / "run.json", run.config_file, run.history_file]
            paths += [*run.folder.glob("*.safetensors"), *run.config.data.paths()]
    return paths


def chosen_corpus(args: Namespace, model: str) -> Corpus:
    check_is_a_model(model)
    run = run_of(model)
    own = run.config.data if run else DataConfig(name=None)
    if not run and not args.data:
        raise InputError(f"--data is needed, since {model} is not a run folder")
    if not args.data and len(sources := own.sources(args.split)) > 1:
        documents = replace(own, format=args.format or own.format).load(args.split)
        return Corpus(" and ".join(sources), documents, args.singletons or own.singletons or "keep")
    data = args.data or own.source(args.split)
    if data not in CORPORA:
        if args.fold is not None or (args.data and args.split != "dev"):
            warn(f"--split and --fold are for named corpora; all of {data} is used")
        check_only_gold([data])
        format = args.format or (own.format if data in own.paths() else None)
        documents = load_corpus(data, format=format)
        return Corpus(data, documents, args.singletons or own.singletons or "keep")
    same = data == own.name
    fold = (own.fold_of(data) if same else 0) if args.fold is None else args.fold
    singletons = args.singletons or (same and own.singletons) or CORPORA[data].singletons
    title = f"{data} {args.split}" + (f", fold {fold}" if CORPORA[data].folds > 1 else "")
    return Corpus(title, load_corpus(data, args.split, fold), singletons)
