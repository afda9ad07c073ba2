"""interface.txt lists what a release promises. Lines may be added to it, and never removed.

After a deliberate addition, `python tests/release/test_interface.py` writes it again.
"""

import contextlib
import inspect
import io
import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import gymnasium

from clustercoref.corpora import CORPORA
from clustercoref.experiments.cli import COMMANDS, main
from clustercoref.experiments.config import Config, DataConfig
from clustercoref.experiments.models import BUILT_IN, BUNDLED
from clustercoref.experiments.settings import presets

LISTING = Path(__file__).with_name("interface.txt")
ONLY_RETURNED = ("Mention", "Prediction", "State")


def arguments(named):
    if named.__name__ in ONLY_RETURNED:
        return ""
    try:
        parameters = inspect.signature(named).parameters.values()
    except ValueError:
        return ""
    shown = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    shown = [p for p in shown if not p.name.startswith("_")]
    return "(" + ", ".join(p.name + "=" * (p.default is not p.empty) for p in shown) + ")"


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main([command, "--help"])
    usage = out.getvalue().partition("\n\n")[0]
    return sorted(set(re.findall(r"--[\w-]+", usage)))


def interface():
    for suffix in ("", ".metrics", ".envs", ".agents", ".experiments"):
        module = import_module(f"clustercoref{suffix}")
        for name in sorted(module.__all__):
            yield f"{module.__name__}.{name}{arguments(getattr(module, name))}"
    for name, spec in gymnasium.registry.items():
        if str(spec.entry_point).startswith("clustercoref"):
            yield f"environment {name}"
    yield from (f"flag {command} {flag}" for command in COMMANDS for flag in flags(command))
    yield from (f"key {field.name}" for field in fields(Config))
    yield from (f"key data.{field.name}" for field in fields(DataConfig))
    yield from (f"preset {name}" for name in presets())
    yield from (f"model {name}" for name in (*BUNDLED, *BUILT_IN))
    yield from (f"corpus {name}" for name in CORPORA)


def test_the_public_interface_is_the_listed_one():
    assert list(interface()) == LISTING.read_text().splitlines()


if __name__ == "__main__":
    LISTING.write_text("".join(f"{line}\n" for line in interface()))
