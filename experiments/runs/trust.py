"""Which classes a run folder may import: this package's, and those that the user has named."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from clustercoref.errors import InputError
from clustercoref.experiments.config.outside_classes import outside_classes, parsed_imports
from clustercoref.experiments.config.settings import Setting, is_of_a_run, plain_value, read_yaml
from clustercoref.experiments.runs.folder import Run
from clustercoref.files import cache_folder, read_text, write_text


def trust(run: Run) -> None:
    """Remember that the user named the run's classes, by training it here."""
    if any(outside_classes(plain_value(read_yaml(run.config_file)))):
        write_text(_marker(run), f"{run.folder.resolve()}\n")


def check_classes(run: Run, spec: Any, allow: Collection[str]) -> None:
    """Refuse to import classes that the user has named neither in training nor now."""
    _check_allowed(run, outside_classes(spec), allow)


def check_parsed(run: Run, values: dict[str, Any], allow: Collection[str]) -> None:
    """The same for values of its config that will be parsed, which imports more than building."""
    specs = [values.get(key) for key in ("policy", "learner", "detector", "reward")]
    _check_allowed(run, [*outside_classes(values), *parsed_imports(specs)], allow)


def check_run_configs(settings: Iterable[Setting], allow: Collection[str]) -> None:
    """Where settings come from a run's config, it may import only what is allowed."""
    for file in {setting.file for setting in settings}:
        if file and is_of_a_run(file):
            run = Run(file.parent)
            check_parsed(run, asdict(run.config), allow)


def _check_allowed(run: Run, paths: Iterable[str], allow: Collection[str]) -> None:
    unnamed = [path for path in dict.fromkeys(paths) if path not in allow]
    if unnamed and not _marker(run).exists():
        flags = " ".join(f"--allow {path}" for path in unnamed)
        raise InputError(
            f"{run.folder} would run code from outside clustercoref. If you trust it, add {flags}"
            " (in Python, list the names in `allow`)"
        )


def _marker(run: Run) -> Path:
    """In the user's own cache, where a downloaded run cannot have put it."""
    identity = f"{run.folder.resolve()}\n{read_text(run.config_file)}"
    return cache_folder() / "trusted" / hashlib.sha256(identity.encode()).hexdigest()
