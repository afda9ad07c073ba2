"""An argument parser whose complaints are InputErrors."""

import argparse
from typing import NoReturn

from clustercoref.errors import InputError
from clustercoref.experiments.cli.dispatch import COMMANDS


class CommandParser(argparse.ArgumentParser):
    def __init__(self, command: str, add_help: bool = True) -> None:
        summary = COMMANDS[command]
        super().__init__(
            prog=f"clustercoref {command}",
            description=f"{summary[0].upper()}{summary[1:]}.",
            allow_abbrev=False,
            add_help=add_help,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def add_allow_flag(parser: argparse.ArgumentParser) -> None:
    summary = "let someone else's run import this class"
    parser.add_argument("--allow", action="append", default=[], metavar="CLASS", help=summary)
