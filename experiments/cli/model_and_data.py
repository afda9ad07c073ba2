"""The flags that name a model and the data to try it on."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from clustercoref.agents import BatchPolicy, MentionDetector
from clustercoref.agents.core.expecting import (
    MOST_DRAWS,
    Expectation,
    expectation_of,
    set_expectation,
)
from clustercoref.agents.core.model import detector_of
from clustercoref.agents.resolving.language import check_knows_language
from clustercoref.agents.resolving.resolver import NO_DETECTOR
from clustercoref.corpora import CORPORA, SCHEMES, SPLITS, load_corpus
from clustercoref.document import Document
from clustercoref.errors import InputError, check_range
from clustercoref.experiments.cli.formats import add_format_flag
from clustercoref.experiments.cli.outputs import check_only_gold
from clustercoref.experiments.cli.parser import add_allow_flag
from clustercoref.experiments.config.classes import import_class
from clustercoref.experiments.config.schema import DataConfig
from clustercoref.experiments.config.settings import flag_settings
from clustercoref.experiments.evaluation.gold import UNLABELLED_SETTINGS
from clustercoref.experiments.evaluation.singletons import singletons_for
from clustercoref.experiments.runs.languages import choose_scheme
from clustercoref.experiments.runs.models import (
    WEIGHTS,
    check_is_a_model,
    fitting_detector,
    load_detector,
    load_policy,
)
from clustercoref.experiments.runs.names import BUILT_IN, BUNDLED, run_of
from clustercoref.experiments.runs.training_data import TrainingData
from clustercoref.files import PathLike
from clustercoref.metrics import Metric
from clustercoref.metrics.definitions import TITLES
from clustercoref.metrics.table import SINGLETON_SETTINGS


class Corpus(NamedTuple):
    title: str
    documents: list[Document]
    singletons: str
    allow_seen: bool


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
    add_language_flags(parser)
    add_expectation_flags(parser)
    add_scoring_flags(parser)
    add("--weights", choices=WEIGHTS, default="best", help="of a run (default: best)")
    add_loading_flags(parser)


def add_scoring_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--singletons", choices=SINGLETON_SETTINGS, help="(default: as the gold or the run does)")
    add("--allow-seen", action="store_true", help="score documents that the model was trained on")


def add_unlabelled_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--unlabelled",
        choices=UNLABELLED_SETTINGS,
        help="what to do with documents that have no gold clusters (default: refuse)",
    )


def add_detector_flag(parser: ArgumentParser) -> None:
    kinds = "rules, rules:SPACY_MODEL, another model or an import path"
    parser.add_argument("--detector", help=f"in place of the model's own: {kinds}")


def add_language_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--language", metavar="CODE", help="such as en or de (default: it is identified)")
    add("--scheme", choices=SCHEMES, help="of labelling, for multilingual: what is a mention")


def add_expectation_flags(parser: ArgumentParser) -> None:
    add, own = parser.add_argument, "(default: as the run does)"
    add("--draws", type=int, metavar="N", help=f"to play for the expected reward; 0: greedy {own}")
    kinds = f"{', '.join(TITLES)} or an import path"
    add("--play-for", metavar="METRIC", help=f"of that reward: {kinds} {own}")


def choose_expectation(policy: BatchPolicy, args: Namespace, singletons: str) -> None:
    """The flags go over the run's settings. The reward treats singletons as `singletons` says."""
    if not (own := expectation_of(policy)) and args.draws is None and not args.play_for:
        return
    usual = own or Expectation()
    draws = usual.draws if args.draws is None else args.draws
    check_range("--draws", draws, 0, MOST_DRAWS)
    if args.play_for and not draws:
        raise InputError("--play-for has no use with --draws 0")
    reward = _metric(args.play_for) if args.play_for else usual.reward
    set_expectation(policy, draws, reward, singletons)


def _metric(name: str) -> str | Metric:
    if "." not in name:
        return name
    if not issubclass(kind := import_class(name), Metric):
        raise InputError(f"--play-for: {name} is not a Metric")
    try:
        return kind()
    except TypeError as error:
        raise InputError(f"--play-for: {error}") from None


def add_loading_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--device", default="cpu", help="cpu, cuda, cuda:1 and so on (default: cpu)"
    )
    add_allow_flag(parser)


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


def chosen_policy(args: Namespace, model: str, corpus: Corpus) -> BatchPolicy:
    policy = load_policy(
        model, args.policy, weights=args.weights, device=args.device, allow=args.allow
    )
    choose_scheme(policy, args.scheme)
    choose_expectation(policy, args, corpus.singletons)
    for document in corpus.documents:
        if not document.corpus:  # whoever names one knows its language
            check_knows_language(policy, document)
    return policy


def chosen_detector(args: Namespace, policy: BatchPolicy, corpus: Corpus) -> MentionDetector | None:
    """None stands for the gold mentions."""
    has_gold = any(document.clusters for document in corpus.documents)
    if args.mentions == "gold":
        if args.detector:
            raise InputError("--detector has no use with --mentions gold")
        if not has_gold:
            raise InputError(f"--mentions gold needs gold clusters, and {corpus.title} has none")
        return None
    if args.detector:
        return load_detector(args.detector, policy, device=args.device, allow=args.allow)
    if has_gold and not args.mentions:
        return detector_of(policy)
    if detector := fitting_detector(policy, args.device):
        return detector
    raise InputError(NO_DETECTOR)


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
    if not run and not args.data:
        raise InputError(f"--data is needed, since {model} is not a run folder")
    own = run.config.data if run else DataConfig(name=None)
    read = [
        _read(data, own, args) for data in ([args.data] if args.data else own.sources(args.split))
    ]
    title, documents = " and ".join(title for title, _ in read), [d for _, its in read for d in its]
    if args.language is not None:
        documents = [replace(document, language=args.language) for document in documents]
    trained = TrainingData.of(run) if run else None
    singletons = args.singletons or singletons_for(documents, trained)
    return Corpus(title, documents, singletons, args.allow_seen or args.split == "train")


def _read(data: str, own: DataConfig, args: Namespace) -> tuple[str, list[Document]]:
    """The title and the documents."""
    if data not in CORPORA:
        if args.fold is not None or (args.data and args.split != "dev"):
            raise InputError(f"--split and --fold are for named corpora, and {data} is read whole")
        check_only_gold([data])
        format = args.format or (own.format if data in own.paths() else None)
        return data, replace(own, format=format).read(data, args.split)
    is_own = data in (own.name, *own.corpora, own.dev, own.test)
    fold = (own.fold_of(data) if is_own else 0) if args.fold is None else args.fold
    title = f"{data} {args.split}" + (f", fold {fold}" if CORPORA[data].folds > 1 else "")
    return title, load_corpus(data, args.split, fold)
