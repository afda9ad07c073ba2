import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from clustercoref.agents import BatchPolicy, MentionDetector, record
from clustercoref.agents.core.model import Mentions
from clustercoref.document import Document
from clustercoref.envs import Trajectory, read_trajectory, write_graphml, write_trajectory
from clustercoref.errors import InputError, unknown
from clustercoref.experiments.cli.garbage_collection import collection_paused
from clustercoref.experiments.cli.model_and_data import (
    Corpus,
    add_model_and_data_flags,
    chosen_corpus,
    chosen_detector,
    chosen_policy,
    input_paths,
    parse_with_policy_flags,
)
from clustercoref.experiments.cli.outputs import Outputs, add_overwrite_flag
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.evaluation.gold import seen_among
from clustercoref.experiments.inspection import overviews, steps
from clustercoref.experiments.inspection.differences import check_same_document
from clustercoref.experiments.inspection.viewer.page import view
from clustercoref.experiments.runs.models import WEIGHTS
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.runs.training_data import trained_on
from clustercoref.formats.text import check_lengths
from clustercoref.metrics.definitions import TITLES
from clustercoref.terminal import progress, say

_OUTPUTS = {"save": ".json", "html": ".html", "graphml": ".graphml"}
_OF_ONE_EPISODE = ("costliest", "step", "force", "save", "graphml")
_OF_A_MODEL = (
    "force",
    "data",
    "doc",
    "split",
    "fold",
    "mentions",
    "detector",
    "language",
    "scheme",
    "draws",
    "play_for",
    "weights",
    "policy",
    "checkpoints",
)


class _Player(NamedTuple):
    name: str
    policy: BatchPolicy
    detector: MentionDetector | None  # None stands for the gold mentions


def run(argv: Sequence[str]) -> None:
    parser = _parser()
    args = parse_with_policy_flags(parser, argv)
    if bool(args.model) == bool(args.trajectory):
        parser.error("give either --model or a saved trajectory")
    for flag, ending in _OUTPUTS.items():  # so that a slip cannot replace the data
        if (path := getattr(args, flag)) and path.suffix.lower() != ending:
            parser.error(f"--{flag} must end in {ending}")
    with collection_paused():  # this imports torch
        inputs = args.trajectory + input_paths([*(args.model or ()), args.detector], args.data)
    args.outputs = Outputs("inspect", inputs, args.overwrite)
    args.outputs.check(args.save, args.html, args.graphml)
    episodes = len(args.trajectory) or len(args.model) + args.checkpoints
    if episodes > 2:
        parser.error("at most two can be compared: --model twice, --checkpoints or two files")
    if episodes == 2 and (flags := _flags_of_one_episode(args)):
        raise InputError(f"--{flags[0]} needs one --model or one trajectory")
    if args.trajectory:
        _inspect_saved(args, parser)
    else:
        _inspect_models(args)


def _parser() -> CommandParser:
    parser = CommandParser("inspect")
    parser.epilog = "With two models, checkpoints or trajectories, it shows where they part."
    add = parser.add_argument
    add("trajectory", nargs="*", type=Path, help="one or two saved ones, in place of --model")
    add_model_and_data_flags(parser, several_models=True)
    add("--checkpoints", action="store_true", help="compare the run's best and last weights")
    add("--doc", metavar="ID", help="the document to show (default: list them, worst first)")
    add("--reward", choices=list(TITLES), help="the metric of the rewards (default: b3)")
    add("--costliest", type=int, metavar="N", help="only the N steps that gave up most reward")
    add("--step", type=int, metavar="N", help="only this step, with all its actions")
    add("--force", type=_forced, action="append", metavar="STEP=ACTION", help="change a decision")
    add("--save", type=Path, metavar="FILE", help="write the trajectory as JSON")
    add("--html", type=Path, metavar="FILE", help="write the replay page")
    add("--graphml", type=Path, metavar="FILE", help="write the merge forest")
    add_overwrite_flag(parser)
    return parser


def _forced(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,9})\s*=\s*(\d{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise ArgumentTypeError(f"expected STEP=ACTION, such as 12=0, not {text!r}")


def _inspect_saved(args: Namespace, parser: CommandParser) -> None:
    for flag in _OF_A_MODEL:
        if getattr(args, flag) not in (parser.get_default(flag), {}):
            raise InputError(f"--{flag} needs --model; a trajectory holds no policy")
    for path in filter(Path.is_dir, args.trajectory):
        raise InputError(f"{path} is a folder; give a run as --model {path}")
    saved = [read_trajectory(path) for path in args.trajectory]
    if args.reward:
        saved = [trajectory.replay(args.reward) for trajectory in saved]
    singletons = args.singletons or saved[0].corpus_singletons
    if len(saved) == 1:
        _show(saved[0], singletons, args)
    else:
        _show_two(saved[0], saved[1], singletons, args)


def _inspect_models(args: Namespace) -> None:
    with collection_paused():
        corpus = chosen_corpus(args, args.model[0])
        documents, singletons = _documents(corpus.documents, args.doc), corpus.singletons
        check_lengths(documents)
        players = _players(args, corpus._replace(documents=documents))
    learned = trained_on(*(part for p in players for part in (p.policy, p.detector)))
    seen = seen_among([d for d in documents if d.clusters], learned, corpus.allow_seen)
    if seen:
        print(f"{len(documents)} document(s), {len(seen)} of them seen in training")

    def play(
        player: _Player, d: Document, shares: bool, force: dict[int, int] | None = None
    ) -> Trajectory:
        mentions: Mentions = player.detector or "gold"
        reward = args.reward or "b3"
        with collection_paused():  # a book's steps are millions of lasting objects
            one = record(
                player.policy, d, mentions=mentions, reward=reward, force=force, shares=shares
            )
        named = replace(one, policy=player.name, corpus_singletons=singletons)
        vars(named)["clusters"] = one.clusters  # which spares it a replay
        return named

    use_fast_matrices()
    document = documents[0]
    if len(documents) > 1:
        played = [[play(p, d, False) for p in players] for d in progress(documents, "playing")]
        if not args.html and not _flags_of_one_episode(args):
            overviews.print_documents(played, singletons)
            return
        document = overviews.worst(played, singletons)
        say(f"showing the worst document, {document.id}; --doc names another")
    first, *others = (play(player, document, True) for player in players)
    if others:
        _show_two(first, others[0], singletons, args)
    elif args.force:
        forced = play(players[0], document, True, dict(args.force))
        _show(forced, singletons, args)
        overviews.print_change(first, forced, singletons)
    else:
        _show(first, singletons, args)


def _players(args: Namespace, corpus: Corpus) -> list[_Player]:
    def player(name: str, model: str, weights: str) -> _Player:
        policy = chosen_policy(Namespace(**vars(args) | {"weights": weights}), model, corpus)
        return _Player(name, policy, chosen_detector(args, policy, corpus))

    if args.checkpoints:
        [model] = args.model
        if not (run := run_of(model)) or not all(run.weights(w).exists() for w in WEIGHTS[:2]):
            raise InputError(f"--checkpoints needs a run with best and last weights, not {model}")
        return [player(f"{model} ({weights})", model, weights) for weights in WEIGHTS[:2]]
    players = [player(model, model, args.weights) for model in args.model]
    if len({p.detector is None for p in players}) > 1:
        raise InputError("only one model finds its own mentions; add --mentions gold or --detector")
    return players


def _flags_of_one_episode(args: Namespace) -> list[str]:
    return [flag for flag in _OF_ONE_EPISODE if getattr(args, flag) is not None]


def _documents(documents: list[Document], wanted: str | None) -> list[Document]:
    """A document goes by its id, or by any part of it that no other has."""
    if wanted is None:
        return documents
    found = [d for d in documents if d.id == wanted] or [d for d in documents if wanted in d.id]
    if not found:
        raise unknown("document", wanted, (document.id for document in documents))
    if len(found) > 1:
        raise InputError(f"{wanted!r} fits both {found[0].id!r} and {found[1].id!r}")
    return found


def _show(trajectory: Trajectory, singletons: str, args: Namespace) -> None:
    numbers = _step_numbers(trajectory, args)
    # Files first, so that a closed pipe cannot cost them.
    for path, write in (
        (args.save, write_trajectory),
        (args.graphml, write_graphml),
        (args.html, lambda trajectory, path: view(trajectory).save(path)),
    ):
        if path:
            with args.outputs.writing(path) as file, collection_paused():
                write(trajectory, file)
            say(f"wrote {path}")
    overviews.print_outcome(trajectory, singletons)
    for number in numbers:
        steps.print_step(trajectory, number)
        if args.step:
            steps.print_actions(trajectory, number)
    if args.costliest and not numbers:
        print("\nNo step gave up any reward.")


def _show_two(first: Trajectory, second: Trajectory, singletons: str, args: Namespace) -> None:
    check_same_document(first, second)
    if args.html:
        view(first, second).save(args.html)
        say(f"wrote {args.html}")
    overviews.print_differences(first, second, singletons)


def _step_numbers(trajectory: Trajectory, args: Namespace) -> Sequence[int]:
    every = range(1, len(trajectory.steps) + 1)
    if args.step is not None:
        if args.step not in every:
            raise InputError(f"the episode has steps 1 to {len(every)}, not {args.step}")
        return [args.step]
    if args.costliest is not None:
        if args.costliest < 1 or not trajectory.has_gold:
            raise InputError("--costliest needs a number from 1, and a document with gold")
        return steps.costliest(trajectory)[: args.costliest]
    if args.force:
        return sorted(dict(args.force))
    return [] if any(getattr(args, flag) for flag in _OUTPUTS) else every
