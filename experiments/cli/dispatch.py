"""The `clustercoref` command: finds the subcommand, and turns faults into one message."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Any

from clustercoref.errors import InputError, InputWarning, unknown
from clustercoref.experiments.cli.garbage_collection import collection_paused
from clustercoref.experiments.faults import in_own_code, is_out_of_memory
from clustercoref.terminal import say

COMMANDS = {
    "predict": "find the clusters of raw text",
    "train": "train a policy; with no argument, on the bundled sample",
    "evaluate": "score a run or a policy on a corpus",
    "score": "score a response file against a key file",
    "inspect": "show why a policy made each merge, in the terminal or as a page",
    "sweep": "train a grid of configs, or search over them, here or on Slurm",
    "compare": "compare runs, with intervals over seeds and documents",
    "convert": "convert documents between formats",
}
_OUT_OF_MEMORY = (
    "out of memory; use shorter documents, a smaller network or a machine with more memory. "
    "A run keeps its finished epochs, and --resume goes on from them"
)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):  # its encoding may lack a character
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = _show_warning
        try:
            _dispatch(*(sys.argv[1:] if argv is None else argv))
            sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except Exception as error:
            if not (fault := _explained(error)):
                raise
            message, status = fault
            say(f"error: {message}")
            return status
        except KeyboardInterrupt:
            say("interrupted")
            return 130
        finally:
            if argv is not None:  # the caller's program goes on
                gc.unfreeze()
    return 0


def _explained(error: Exception) -> tuple[str, int] | None:
    """The message and the exit status, unless a traceback is called for."""
    traceback = os.environ.get("CLUSTERCOREF_TRACEBACK")
    if is_out_of_memory(error):
        return None if traceback else (_OUT_OF_MEMORY, 1)
    if isinstance(error, InputError):
        return str(error), 2
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error), 1
    if not traceback and (fault := in_own_code(error)):
        return f"{fault} (CLUSTERCOREF_TRACEBACK=1 shows the traceback)", 2
    return None


def _dispatch(command: str = "--help", *arguments: str) -> None:
    if command in ("-h", "--help"):
        print("usage: clustercoref COMMAND [options]\n")
        print("Coreference resolution as reinforcement-learned clustering.\n")
        print("\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items()))
        print("\n`clustercoref COMMAND --help` lists a command's options.")
    elif command == "--version":
        from importlib.metadata import version  # slow to import

        print(version("clustercoref"))
    elif command in COMMANDS:
        with collection_paused():
            module = import_module(f"clustercoref.experiments.cli.{command}")
        module.run(arguments)
    else:
        raise unknown("command", command, COMMANDS)


def _show_warning(message: Warning | str, *details: Any, **named: Any) -> None:
    say(f"warning: {message}")
