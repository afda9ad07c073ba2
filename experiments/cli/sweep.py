import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from clustercoref.errors import InputError
from clustercoref.experiments.cli.formats import FORMAT_AS_A_KEY
from clustercoref.experiments.cli.parser import CommandParser, add_allow_flag
from clustercoref.experiments.config.settings import flag_settings
from clustercoref.experiments.console import print_table
from clustercoref.experiments.sweeps.outcomes import Sweep
from clustercoref.experiments.sweeps.slurm import parameter
from clustercoref.experiments.sweeps.sweeping import MOST_AT_ONCE, shown, sweep
from clustercoref.terminal import say


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("sweep")
    parser.epilog = (
        f"Any config key as a flag, such as --device cuda, holds for every run. {FORMAT_AS_A_KEY}"
    )
    add = parser.add_argument
    add("file", type=Path, help="a config file with `variants`, `grid` or `search`; it comes first")
    add(
        "--out", type=Path, metavar="DIR", help="the folder of the runs (default: runs/FILE's name)"
    )
    add("--jobs", type=int, help=f"runs at once (default here: one per core, up to {MOST_AT_ONCE})")
    add("--slurm", nargs="*", metavar="KEY=VALUE", help="run on Slurm, as in partition=gpu time=60")
    add("--dry-run", action="store_true", help="only list the runs and trials, and which are done")
    add_allow_flag(parser)
    args, flags = parser.parse_known_args(argv)
    overrides = {key: value for key, value, _ in flag_settings(flags)}
    slurm = None if args.slurm is None else dict(map(parameter, args.slurm))

    # Runs on this machine end with the command. Slurm's go on, and the next one finds them.
    with _interrupted_by_sigterm() if slurm is None else nullcontext():
        options = {"jobs": args.jobs, "dry_run": args.dry_run, "allow": args.allow}
        result = sweep(args.file, args.out, overrides, slurm=slurm, **options)
    if args.dry_run:
        _list(result)
    elif failed := sum(run.state != "done" for run in result.runs):
        total = len(result.runs)
        raise InputError(f"{failed} of {total} runs failed; the same command tries them again")
    else:
        say(f"all done; next: clustercoref compare {shlex.quote(str(result.folder))}")


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _list(result: Sweep) -> None:
    if result.trials:
        rows = [
            [t.name, t.state, shown(t.settings), "" if t.score is None else f"{100 * t.score:.2f}"]
            for t in result.trials
        ]
        print_table(["trial", "state", "settings", "dev CoNLL F1"], rows, text_columns=3)
        print()
    print_table(["run", "state"], [[run.name, run.state] for run in result.runs], text_columns=2)
