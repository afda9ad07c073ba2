import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from clustercoref.errors import InputError
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.config.settings import flag_settings
from clustercoref.experiments.console import print_table, say
from clustercoref.experiments.sweeps.launch import Job, locally, on_slurm
from clustercoref.experiments.sweeps.plan import plan

_MOST_AT_ONCE = 4  # by default: a LitBank run takes gigabytes of memory


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("sweep")
    parser.epilog = "Any config key as a flag, such as --device cuda, holds for every run."
    add = parser.add_argument
    add("file", type=Path, help="a config file with `variants` and `grid`; it comes first")
    add(
        "--out", type=Path, metavar="DIR", help="the folder of the runs (default: runs/FILE's name)"
    )
    add("--jobs", type=int, help=f"runs at once (default: one per core, up to {_MOST_AT_ONCE})")
    add("--slurm", nargs="*", metavar="KEY=VALUE", help="run on Slurm, as in partition=gpu time=60")
    add("--dry-run", action="store_true", help="only list the runs, and which are done")
    args, flags = parser.parse_known_args(argv)
    if args.jobs is not None and args.jobs < 1:
        parser.error("--jobs must be at least 1")
    if any("=" not in pair for pair in args.slurm or ()):
        parser.error("--slurm takes KEY=VALUE pairs")

    parameters = dict(map(_slurm_parameter, args.slurm or ()))

    out = args.out or Path("runs", args.file.stem)
    configs = plan(args.file, flag_settings(flags))
    jobs = [Job(name, config, out.resolve()) for name, config in configs.items()]
    left = [job for job in jobs if not job.done()]
    if args.dry_run:
        rows = [[job.name, "to do" if job in left else "done"] for job in jobs]
        print_table(["run", "state"], rows, text_columns=2)
        return

    say(f"{len(left)} of {len(jobs)} runs to do; their logs are in {out / 'jobs'}")
    if args.slurm is not None and left:
        outcomes = on_slurm(left, parameters)
    else:
        fitting = (os.cpu_count() or 1) // max(job.config.threads or 1 for job in jobs)
        outcomes = locally(left, args.jobs or min(max(fitting, 1), _MOST_AT_ONCE))
    failed = 0
    for number, (job, cause) in enumerate(outcomes, start=1):
        failed += cause is not None
        say(f"{number}/{len(left)} {job.name}: {'done' if cause is None else f'failed: {cause}'}")
    if failed:
        raise InputError(f"{failed} of {len(jobs)} runs failed; the same command tries them again")
    say(f"all done; next: clustercoref compare {out}")


def _slurm_parameter(pair: str) -> tuple[str, object]:
    """In the type that submitit wants."""
    name, _, text = pair.partition("=")
    key = name.replace("-", "_")
    if key == "time" and not text.isdecimal():
        raise InputError(f"--slurm time must be whole minutes, not {text!r}")
    if key in ("setup", "teardown", "srun_args"):
        return key, shlex.split(text) if key == "srun_args" else [text]
    return key, int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, text)
