"""Making objects from class paths."""

import json
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import yaml

from clustercoref import agents
from clustercoref.errors import InputError

FROM_PYTHON = "made_in_python"  # in place of `init_args`, for a part that was given as an object
_OF_TORCH = re.compile(r"(torch\.optim\.(lr_scheduler\.)?)?\w+")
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


def with_defaults(value: Any) -> Any:
    """Give this package's classes their public paths, and the arguments that they have gained."""
    if isinstance(value, list):
        return [with_defaults(item) for item in value]
    if not isinstance(value, dict):
        return value
    filled = {name: with_defaults(item) for name, item in value.items()}
    if _is_built_in(filled.get("class_path")) and FROM_PYTHON not in filled:
        filled["class_path"] = with_public_paths(filled["class_path"])
        parameters = signature(import_class(filled["class_path"])).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        if defaults:  # through JSON, so that a tuple becomes the list that a config has
            filled["init_args"] = json.loads(json.dumps(defaults)) | filled.get("init_args", {})
    return filled


def outside_classes(value: Any) -> Iterator[str]:
    """The class paths that `build` would import, other than this package's public classes.

    A spaCy model counts too: it is a package, and loading it runs its code.
    """
    if isinstance(value, dict) and FROM_PYTHON not in value:
        for key in ("optimiser", "schedule") if "pretrain_epochs" in value else ():
            if not _OF_TORCH.fullmatch(str(value.get(key))):
                yield str(value[key])
        if "class_path" in value and not _is_built_in(value["class_path"]):
            yield str(value["class_path"])
        if value.get("spacy_model"):
            yield str(value["spacy_model"])
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from outside_classes(item)


def parsed_imports(value: Any) -> Iterator[str]:
    """What parsing `value` as a config may import besides `outside_classes`.

    The parser reads a string as YAML, and takes a bare import path for a class.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            if item and str(key).endswith(".spacy_model"):
                yield str(item)
            yield from parsed_imports(item)
    elif isinstance(value, list):
        for item in value:
            yield from parsed_imports(item)
    elif isinstance(value, str) and not _is_built_in(value):
        is_path = "." in value and all(part.isidentifier() for part in value.split("."))
        if is_path or _holds_yaml(value):
            yield value


def _holds_yaml(text: str) -> bool:
    try:
        node = yaml.compose(text, Loader=yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return True
    return node is not None and node.value != text


def _is_built_in(path: object) -> bool:
    return with_public_paths(str(path)) in {f"{agents.__name__}.{name}" for name in agents.__all__}
