"""Making objects from class paths."""

import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from clustercoref import agents
from clustercoref.errors import InputError

FROM_PYTHON = "made_in_python"  # in place of `init_args`, for a part that was given as an object
_IN_A_MODULE = re.compile(rf"(?<![\w./]){re.escape(agents.__name__)}\.(?:\w+\.)+(\w+)")


def with_public_paths(text: str) -> str:
    """Leave the module out of each built-in class's path: modules are private, and may move."""
    return _IN_A_MODULE.sub(
        lambda path: f"{agents.__name__}.{path[1]}" if path[1] in agents.__all__ else path[0], text
    )


def allow_current_folder() -> None:
    """Last on the path, so that a user's file cannot hide an installed package."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def import_class(path: str) -> type:
    allow_current_folder()
    module, _, name = with_public_paths(path).rpartition(".")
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
    if FROM_PYTHON in value:
        name = value["class_path"].rpartition(".")[2]
        raise InputError(
            f"this run was trained from a {name} object, which its config cannot make again. Make "
            "one like it in Python, and pass it to `train` to resume, or as `into` to `load_policy`"
        )
    made = import_class(value["class_path"])(**build(value.get("init_args", {})))
    if pinned := getattr(made, "pinned_arguments", None):
        value.setdefault("init_args", {}).update(pinned)
    return made


def is_built_in(path: object) -> bool:
    return with_public_paths(str(path)) in {f"{agents.__name__}.{name}" for name in agents.__all__}
