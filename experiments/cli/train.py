import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from jsonargparse import ArgumentParser

from clustercoref import agents
from clustercoref.errors import unknown
from clustercoref.experiments.cli.formats import FORMAT_AS_A_KEY
from clustercoref.experiments.cli.parser import CommandParser
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.config.classes import import_class
from clustercoref.experiments.config.parsing import make_parser, resolve_config
from clustercoref.experiments.config.settings import flag_settings, presets, read_settings
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.resuming import MAY_CHANGE
from clustercoref.experiments.runs.training import train
from clustercoref.experiments.runs.trust import check_classes, check_run_configs
from clustercoref.terminal import printable, say


def run(argv: Sequence[str]) -> None:
    parser = CommandParser("train", add_help=False)
    parser.epilog = FORMAT_AS_A_KEY
    add = parser.add_argument
    add("-h", "--help", action="store_true", help="show these flags and every config key")
    add("--config", help=f"a YAML file or a preset: {', '.join(presets())} (default: sample)")
    add("--out", type=Path, metavar="DIR", help="the run folder (default: a new one in runs/)")
    add("--resume", action="store_true", help="go on from the run's last finished epoch")
    add("--allow", action="append", default=[], metavar="CLASS", help="as for evaluate")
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

    name = args.config or "sample"
    folder = Run(args.out or _default_folder(Path(name).stem, args.resume))
    settings = read_settings(name)
    check_run_configs(settings, args.allow)
    config, keys = resolve_config([*settings, *given], args.allow), {key for key, _, _ in given}
    if args.resume and folder.exists() and not args.config and keys <= MAY_CHANGE:
        # The stored config is never parsed, as that would import any class that it names.
        config = replace(folder.config, **{key: getattr(config, key) for key in keys})
        check_classes(folder, asdict(config), args.allow)
    if args.resume and not folder.exists():
        say(f"{folder.folder} holds no run yet; starting one")
    use_fast_matrices()
    try:
        train(config, folder.folder, args.resume)
    except KeyboardInterrupt:
        if folder.exists():
            say(f"to go on: clustercoref train --out {folder.folder} --resume")
        raise

    best = folder.best()
    score = f"dev CoNLL F1 {100 * best['dev']['conll']:.2f}"
    setting = f"{config.mentions} mentions, singletons: {config.data.singletons}"
    which = f"best epoch {best['epoch']}" if best["epoch"] else "the starting model is still best"
    print(printable(f"{folder.folder}: {which}, {score} ({setting})"))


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
