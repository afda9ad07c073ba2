import re
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from jsonargparse import ArgumentParser

from clustercoref import agents
from clustercoref.errors import InputError, unknown
from clustercoref.experiments.cli.formats import FORMAT_AS_A_KEY
from clustercoref.experiments.cli.outputs import check_only_gold
from clustercoref.experiments.cli.parser import CommandParser, add_allow_flag
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.config.classes import import_class
from clustercoref.experiments.config.parsing import make_parser, resolve_config, with_config
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.config.settings import Setting, flag_settings, presets
from clustercoref.experiments.migrations import in_format_1
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.resuming import MAY_CHANGE
from clustercoref.experiments.runs.training import train
from clustercoref.experiments.runs.trust import check_classes
from clustercoref.terminal import printable, say


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("train", add_help=False)
    parser.epilog = FORMAT_AS_A_KEY
    add = parser.add_argument
    add("-h", "--help", action="store_true", help="show these flags and every config key")
    add("--config", help=f"a YAML file or a preset: {', '.join(presets())} (default: sample)")
    add("--out", type=Path, metavar="DIR", help="the run folder (default: a new one in runs/)")
    add("--resume", action="store_true", help="go on from the run's last finished epoch")
    add_allow_flag(parser)
    args, flags = parser.parse_known_args(argv)
    if args.help:
        parser.print_help()
        print("\nConfig keys, as flags or in the YAML file:\n")
        print(_arguments(make_parser()))
        return
    given = flag_settings(flags)
    for key, value, _ in given:
        if key.endswith(".help"):
            of_class = ArgumentParser()
            path = value if "." in value else _built_in(value)
            of_class.add_class_arguments(import_class(path), key.removesuffix(".help"))
            print(_arguments(of_class))
            return

    folder = Run(args.out or _default_folder(Path(args.config or "sample").stem, args.resume))
    config = _config(args, given, folder)
    check_only_gold(config.data.paths())
    if args.resume and not folder.exists():
        say(f"{folder.folder} holds no run yet; starting one")
    use_fast_matrices()
    try:
        train(config, folder.folder, args.resume)
    except KeyboardInterrupt:
        if folder.exists():
            say(f"to go on: clustercoref train --out {folder.folder} --resume")
        raise

    print(printable(_summary(folder)))


def _config(args: Namespace, given: list[Setting], folder: Run) -> Config:
    keys = {key for key, _, _ in given}
    as_stored = args.resume and not args.config and keys <= MAY_CHANGE
    named = args.config or "start_from" in keys or (folder.was_claimed() and not as_stored)
    if args.resume and not folder.exists() and not named:
        raise InputError(
            f"{folder.folder} holds no run to resume. To start one there, leave out --resume or "
            "name a --config"
        )
    format_1 = args.resume and in_format_1(folder)
    settings = with_config(args.config or ("sample" if format_1 else None), given)
    config = resolve_config(settings, args.allow, folder if args.resume else None, format_1)
    if as_stored:  # the stored config is never parsed, as that would import any class that it names
        config = replace(folder.config, **{key: getattr(config, key) for key in keys})
        check_classes(folder, asdict(config), args.allow)
    return config


def _summary(run: Run) -> str:
    best, config = run.best(), run.config
    which = f"best epoch {best['epoch']}" if best["epoch"] else "the starting model is still best"
    setting = f"{config.mentions} mentions, singletons: {config.data.singletons}"
    if seen := best["dev"].get("seen"):
        setting += f", trained on {seen} of the dev documents"
    return f"{run.folder}: {which}, dev CoNLL F1 {100 * best['dev']['conll']:.2f} ({setting})"


def _arguments(parser: ArgumentParser) -> str:
    """Its help, without the usage and the options that would load a group from a file."""
    text: str = parser.format_help().partition("\n\n")[2]
    return re.sub(r"  --\S+ CONFIG\s+Path to a configuration file.\n", "", text)


def _built_in(name: str) -> str:
    if name not in agents.__all__:
        raise unknown("class", name, agents.__all__)
    return f"{agents.__name__}.{name}"


def _default_folder(name: str, resume: bool) -> Path:
    """The first free one of runs/NAME, runs/NAME-2 and so on, or the last used one to resume."""
    latest = None
    for number in count(1):
        folder = Path("runs", name if number == 1 else f"{name}-{number}")
        if not folder.exists():
            break
        latest = folder
    return latest if resume and latest else folder
