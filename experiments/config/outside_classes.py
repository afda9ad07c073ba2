"""Which code from outside this package a config would import."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from clustercoref.experiments.config.classes import FROM_PYTHON, is_built_in

_OF_TORCH = re.compile(r"(torch\.optim\.(lr_scheduler\.)?)?\w+")


def outside_classes(value: Any) -> Iterator[str]:
    """The class paths that `build` would import, other than this package's public classes.

    A spaCy model counts too: it is a package, and loading it runs its code.
    """
    if isinstance(value, dict) and FROM_PYTHON not in value:
        for key in ("optimiser", "schedule") if "pretrain_epochs" in value else ():
            if not _OF_TORCH.fullmatch(str(value.get(key))):
                yield str(value[key])
        if "class_path" in value and not is_built_in(value["class_path"]):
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
    elif isinstance(value, str) and not is_built_in(value):
        is_path = "." in value and all(part.isidentifier() for part in value.split("."))
        if is_path or _holds_yaml(value):
            yield value


def _holds_yaml(text: str) -> bool:
    try:
        node = yaml.compose(text, Loader=yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return True
    return node is not None and node.value != text
