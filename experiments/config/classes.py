"""Making objects from class paths."""

import json
import sys
from collections.abc import Iterator
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from clustercoref import agents
from clustercoref.errors import InputError


def allow_current_folder() -> None:
    """Last on the path, so that a user's file cannot hide an installed package."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def import_class(path: str) -> type:
    allow_current_folder()
    module, _, name = path.rpartition(".")
    if name == "py":
        raise InputError(f"{path} is a file; name a class in it, as in {Path(module).name}.MyClass")
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InputError(f"cannot import {path}: {error}") from None
    if not isinstance(found, type):
        raise InputError(f"{path} is not a class")
    return found


def build(value: Any) -> Any:
    """Turn each `{"class_path": ..., "init_args": ...}` into its object. Strings stay strings.

    An object's `pinned_arguments`, such as the commit that a branch name meant, go back into
    `value`, so that saving it describes the same object later.
    """
    if isinstance(value, list):
        return [build(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "class_path" not in value:
        return {name: build(item) for name, item in value.items()}
    made = import_class(value["class_path"])(**build(value.get("init_args", {})))
    if pinned := getattr(made, "pinned_arguments", None):
        value.setdefault("init_args", {}).update(pinned)
    return made


def with_defaults(value: Any) -> Any:
    """Add the arguments that this package's classes have gained since `value` was stored."""
    if isinstance(value, list):
        return [with_defaults(item) for item in value]
    if not isinstance(value, dict):
        return value
    filled = {name: with_defaults(item) for name, item in value.items()}
    if _is_built_in(filled.get("class_path")):
        parameters = signature(import_class(filled["class_path"])).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        if defaults:  # through JSON, so that a tuple becomes the list that a config has
            filled["init_args"] = json.loads(json.dumps(defaults)) | filled.get("init_args", {})
    return filled


def outside_classes(value: Any) -> Iterator[str]:
    """The class paths that `build` would import, other than this package's public classes.

    A spaCy model counts too: it is a package, and loading it runs its code.
    """
    if isinstance(value, dict):
        if "class_path" in value and not _is_built_in(value["class_path"]):
            yield str(value["class_path"])
        if value.get("spacy_model"):
            yield str(value["spacy_model"])
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from outside_classes(item)


def _is_built_in(path: object) -> bool:
    return str(path) in {f"{agents.__name__}.{name}" for name in agents.__all__}
