"""interface.txt lists what a release promises: names, members, arguments and their defaults.

After a deliberate change, `python tests/release/test_interface.py` writes it again, and prints the
lines that programs can no longer rely on. Each that the manual shows needs an upgrade step.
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
from clustercoref.experiments.cli.dispatch import COMMANDS, main
from clustercoref.experiments.config.schema import Config, DataConfig
from clustercoref.experiments.config.settings import presets
from clustercoref.experiments.runs.names import BUILT_IN, BUNDLED

LISTING = Path(__file__).with_name("interface.txt")
ONLY_RETURNED = (
    "Episodes",
    "Games",
    "Mention",
    "Offers",
    "Prediction",
    "Rollouts",
    "State",
    "TrainedRun",
)


def arguments(named):
    if not callable(named) or named.__name__ in ONLY_RETURNED:
        return ""
    try:
        parameters = inspect.signature(named).parameters.values()
    except ValueError:
        return ""
    shown = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    shown = [p for p in shown if not p.name.startswith("_") and p.name != "self"]
    return "(" + ", ".join(p.name + default(p) for p in shown) + ")"


def default(parameter):
    value = parameter.default
    return "" if value is parameter.empty else f"={getattr(value, '__name__', repr(value))}"


def members(named):
    """Those that a class has from this package, its bases' included."""
    bases = inspect.getmro(named) if inspect.isclass(named) else ()
    ours = [base for base in bases if base.__module__.startswith("clustercoref")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    names -= {*getattr(named, "_fields", ()), *getattr(named, "__dataclass_fields__", ())}
    for name in sorted(names):
        yield name + arguments(getattr(named, name))


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main([command, "--help"])
    usage = out.getvalue().partition("\n\n")[0]
    return sorted(set(re.findall(r"--[\w-]+", usage)))


def interface():
    for suffix in ("", ".metrics", ".envs", ".envs.sb3", ".agents", ".experiments"):
        module = import_module(f"clustercoref{suffix}")
        for name in sorted(module.__all__):
            path, named = f"{module.__name__}.{name}", getattr(module, name)
            yield path + arguments(named)
            yield from (f"{path}.{member}" for member in members(named))
    for name, spec in gymnasium.registry.items():
        if str(spec.entry_point or spec.vector_entry_point).startswith("clustercoref"):
            yield f"environment {name}"
    yield from (f"flag {command} {flag}" for command in COMMANDS for flag in flags(command))
    yield from (f"key {field.name}" for field in fields(Config))
    yield from (f"key data.{field.name}" for field in fields(DataConfig))
    yield from (f"preset {name}" for name in presets())
    yield from (f"model {name}" for name in (*BUNDLED, *BUILT_IN))
    yield from (f"corpus {name}" for name in CORPORA)


def test_the_public_interface_is_the_listed_one():
    assert list(interface()) == LISTING.read_text().splitlines()


def keeps(new, old):
    added = r"(((?<=\()|, )\w+=[^=,]+)*\)" if old.endswith(")") else ""
    return bool(re.fullmatch(re.escape(old.removesuffix(")")) + added, new))


def test_a_line_may_only_gain_arguments_with_defaults():
    assert keeps("f(a, b=1, c='x', d=())", "f(a, b=1)") and keeps("f(a=1)", "f()")
    for new in ("f(a, b=2)", "f(a, b=10)", "f(a, b=1, c)", "f(a)", "f(b=1, a)"):
        assert not keeps(new, "f(a, b=1)")


if __name__ == "__main__":
    lines = list(interface())
    promised = LISTING.read_text().splitlines()
    if lost := [old for old in promised if not any(keeps(new, old) for new in lines)]:
        print("Give an upgrade step in CHANGELOG.md for these:", *lost, sep="\n")
    LISTING.write_text("".join(f"{line}\n" for line in lines))
