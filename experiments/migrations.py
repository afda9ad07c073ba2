"""All that reads what earlier releases stored.

Releases 0.1.0 and 0.2.0 wrote their run folders in format 1. Such a run keeps that format, and
the rules that it was started under, when it is resumed.
"""

import json
from inspect import signature
from typing import TYPE_CHECKING, Any

from clustercoref.experiments.config.classes import (
    FROM_PYTHON,
    import_class,
    is_built_in,
    with_public_paths,
)

if TYPE_CHECKING:
    from torch import Tensor, nn

# What format 1 did without having a key for it.
FORMAT_1_SETTINGS: dict[str, Any] = {"best_among": "learner"}


def migrate_config(values: dict[str, Any]) -> dict[str, Any]:
    """A run's `config.yaml`, with the keys and the arguments that have come since."""
    return {**FORMAT_1_SETTINGS, **_with_current_classes(values)}


def _with_current_classes(value: Any) -> Any:
    """Give this package's classes their public paths, and the arguments that they have gained."""
    if isinstance(value, list):
        return [_with_current_classes(item) for item in value]
    if not isinstance(value, dict):
        return value
    spec = {name: _with_current_classes(item) for name, item in value.items()}
    if not is_built_in(spec.get("class_path")):
        return spec
    spec["class_path"] = with_public_paths(spec["class_path"])
    parameters = signature(import_class(spec["class_path"])).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
    if defaults and FROM_PYTHON not in spec:
        # Through JSON, so that a tuple becomes the list that a config has.
        spec["init_args"] = json.loads(json.dumps(defaults)) | spec.get("init_args", {})
    return spec


def migrate_weights(weights: dict[str, "Tensor"], policy: "nn.Module", prefix: str = "") -> None:
    """Stored weights pass through here before they fill a policy. Either may be changed in place.

    In a checkpoint, the names of the policy's weights start with `prefix`.
    """


def migrate_checkpoint(state: dict[str, "Tensor"], policy: "nn.Module") -> None:
    """Release 0.1.0 had no schedules, and so did not count batches."""
    state.setdefault("batches", state["epochs"] * 0)
    migrate_weights(state, policy, "weights/policy.")


def pair_network_among(weights: dict[str, "Tensor"]) -> str | None:
    """Release 0.1.0 did not record where a policy holds it, but the weights' names show that."""
    last = ".pair_score.weight"
    return min((name.removesuffix(last) for name in weights if name.endswith(last)), default=None)
