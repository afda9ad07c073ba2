import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clustercoref.agents import Policy, RuleDetector, record
from clustercoref.document import Document
from clustercoref.envs import Trajectory, read_trajectory, write_graphml, write_trajectory
from clustercoref.errors import InputError, unknown, warn
from clustercoref.experiments.cli.outputs import check_trajectory_output
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.cli.subject import (
    add_subject_flags,
    chosen_corpus,
    chosen_detector,
    chosen_policy,
    parse_with_policy_flags,
)
from clustercoref.experiments.console import progress, say
from clustercoref.experiments.inspection import overviews, steps
from clustercoref.experiments.inspection.viewer.page import view
from clustercoref.metrics.definitions import TITLES

_OUTPUTS = {"save": ".json", "html": ".html", "graphml": ".graphml"}
_OF_ONE_EPISODE = ("costliest", "step", "force", *_OUTPUTS)
_OF_A_MODEL = ("force", "data", "doc", "split", "fold", "mentions", "detector", "weights", "policy")


def run(argv: Sequence[str]) -> None:
    parser = _parser()
    args = parse_with_policy_flags(parser, argv)
    if bool(args.model) == bool(args.trajectory):
        parser.error("give either --model or a saved trajectory")
    for flag, ending in _OUTPUTS.items():  # so that a slip cannot replace the data
        if (path := getattr(args, flag)) and path.suffix.lower() != ending:
            parser.error(f"--{flag} must end in {ending}")
    if args.save:
        check_trajectory_output(args.save)
    if args.trajectory:
        _inspect_saved(args, parser)
    elif len(args.model) > 2:
        parser.error("--model can be given at most twice")
    else:
        _inspect_models(args)


def _parser() -> CommandParser:
    parser = CommandParser("inspect")
    parser.epilog = "With --model twice, it shows where the two models' clusters part."
    add = parser.add_argument
    add("trajectory", nargs="?", type=Path, help="a saved trajectory, in place of --model")
    add_subject_flags(parser, several_models=True)
    add("--doc", metavar="ID", help="the document to show (default: list them, worst first)")
    add("--reward", choices=list(TITLES), help="the metric of the rewards (default: b3)")
    add("--costliest", type=int, metavar="N", help="only the N steps that gave up most reward")
    add("--step", type=int, metavar="N", help="only this step, with all its actions")
    add("--force", type=_forced, action="append", metavar="STEP=ACTION", help="change a decision")
    add("--save", type=Path, metavar="FILE", help="write the trajectory as JSON")
    add("--html", type=Path, metavar="FILE", help="write the replay page")
    add("--graphml", type=Path, metavar="FILE", help="write the merge forest")
    return parser


def _forced(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,9})\s*=\s*(\d{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise ArgumentTypeError(f"expected STEP=ACTION, such as 12=0, not {text!r}")


def _inspect_saved(args: Namespace, parser: CommandParser) -> None:
    for flag in _OF_A_MODEL:
        if getattr(args, flag) not in (parser.get_default(flag), {}):
            raise InputError(f"--{flag} needs --model; a trajectory holds no policy")
    if args.trajectory.is_dir():
        raise InputError(f"{args.trajectory} is a folder; give a run as --model {args.trajectory}")
    trajectory = read_trajectory(args.trajectory)
    if args.reward:
        trajectory = trajectory.replay(args.reward)
    _show(trajectory, args.singletons or trajectory.corpus_singletons, args)


def _inspect_models(args: Namespace) -> None:
    corpus = chosen_corpus(args, args.model[0])
    documents = _documents(corpus.documents, args.doc)
    of_one = [flag for flag in _OF_ONE_EPISODE if getattr(args, flag) is not None]
    if of_one and len(args.model) > 1:
        raise InputError(f"--{of_one[0]} needs one --model")
    corpus = corpus._replace(documents=documents)
    models = [(name, chosen_policy(args, name, corpus)) for name in args.model]
    detectors = {name: chosen_detector(args, name, policy) for name, policy in models}
    if len({detector is None for detector in detectors.values()}) > 1:
        raise InputError("only one model finds its own mentions; add --mentions gold or --detector")
    if not all(detectors.values()) and not all(document.clusters for document in documents):
        warn("where a document has no gold, rules find its mentions")

    def play(
        name: str, policy: Policy, d: Document, force: dict[int, int] | None = None
    ) -> Trajectory:
        mentions = detectors[name] or (None if d.clusters else RuleDetector())
        reward = args.reward or "b3"
        single = len(documents) == len(models) == 1
        played = record(policy, d, mentions=mentions, reward=reward, force=force, shares=single)
        return replace(played, policy=name, corpus_singletons=corpus.singletons)

    use_fast_matrices()
    played = [[play(*model, d) for model in models] for d in progress(documents, "playing")]
    if of_one and len(documents) > 1:
        documents = [overviews.worst([one for [one] in played], corpus.singletons).document]
        say(f"showing the worst document, {documents[0].id}; --doc names another")
        played = [[play(*models[0], documents[0])]]
    if len(documents) > 1:
        overviews.print_documents(played, corpus.singletons)
    elif len(models) > 1:
        overviews.print_contrast(played[0][0], played[0][1], corpus.singletons)
    elif args.force:
        forced = play(*models[0], documents[0], dict(args.force))
        _show(forced, corpus.singletons, args)
        overviews.print_change(played[0][0], forced, corpus.singletons)
    else:
        _show(played[0][0], corpus.singletons, args)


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
            write(trajectory, path)
            say(f"wrote {path}")
    overviews.print_outcome(trajectory, singletons)
    for number in numbers:
        steps.print_step(trajectory, number)
        if args.step:
            steps.print_actions(trajectory, number)
    if args.costliest and not numbers:
        print("\nNo step gave up any reward.")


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
