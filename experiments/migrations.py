"""All that reads what earlier releases stored.

Releases 0.1.0 and 0.2.0 wrote their run folders in format 1. Such a run keeps that format, and
the rules that it was started under, when it is resumed.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any

from clustercoref.corpora import CORPORA
from clustercoref.errors import InputError
from clustercoref.experiments.config.classes import (
    FROM_PYTHON,
    import_class,
    is_built_in,
    with_public_paths,
)
from clustercoref.experiments.config.schema import Config, DataConfig, Inferred

if TYPE_CHECKING:
    from torch import Tensor, nn

    from clustercoref.experiments.runs.folder import Run

# What format 1 did without having a key for it.
FORMAT_1_SETTINGS: dict[str, Any] = {"best_among": "learner"}
# What these presets then set, apart from their base.
FORMAT_1_PRESETS: dict[str, dict[str, Any]] = {
    "litbank-gold": {},
    "litbank-gold-rl": {
        **{"policy.pass_bias": 0.0, "learner": "GroupPolicyGradient", "pretrain_epochs": 0},
        **{"epochs": 14, "documents_per_update": 2, "learning_rate": 0.001},
    },
    "litbank": {
        **{"detector": "LearnedDetector", "detector.threshold": 0.5, "detector.dropout": 0.2},
        **{"policy.pass_bias": 0.0, "policy.pairs.gradient_share": 1.0, "pretrain_epochs": 6},
        **{"epochs": 7, "documents_per_update": 1, "learning_rate": 0.001},
    },
    "litbank-everyday": {
        **{"data.train": ["litbank", "drills-litbank"], "data.weights": [1, 0.25]},
        **{"policy.pairs.encoder.overlap": 96, "policy.pairs.encoder.line_breaks": True},
        **{"policy.pairs.dialogue": True, "policy.pairs.gradient_share": 0.1},
        "gather_below": 500,
    },
}
# A stored config may name one as its `start_from`, where it must not be taken for a path.
RETIRED_MODELS = ("general-v1", "literary-v1")


def in_format_1(run: "Run") -> bool:
    """Whether it is under way by the rules of that format."""
    return run.exists() and run.record["format_version"] == 1 and bool(run.history)


def sweep_in_format_1(runs: Iterable["Run"]) -> bool:
    """Then its remaining runs are trained as the others were, or they could not be compared."""
    for run in runs:
        with suppress(InputError):  # a damaged run fails alone, in its own job
            if in_format_1(run):
                return True
    return False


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


def with_format_1_defaults(config: Config) -> Config:
    """The config as it would have been settled then.

    The best weights were the learner's. A user's own files kept singletons, and had no language.
    """
    data = config.data
    if data.singletons is None or isinstance(data.singletons, Inferred):
        usual: Any = CORPORA[data.name].singletons if data.name in CORPORA else "keep"
        data = replace(data, singletons=usual)
    if isinstance(data.language, Inferred):
        data = replace(data, language=None)
    return replace(config, data=data, **FORMAT_1_SETTINGS)


def languages_of_named_corpora(data: DataConfig) -> list[str]:
    """Format 1 recorded no languages. It read a user's own files as English, whatever they were."""
    sources = data.sources("train")
    if not all(source in CORPORA for source in sources):
        return []
    return sorted({CORPORA[source].language or "en" for source in sources})


def with_stored_objects(config: Config, stored: Config) -> Config:
    """Format 1 described a part that was given as an object by the layers that its class had then.

    So only its class and its own attributes are held against it, and the shapes of its weights.
    """
    for key in ("policy", "learner", "detector"):
        now: Any = getattr(config, key) or {}
        then: Any = getattr(stored, key) or {}
        if FROM_PYTHON in now and FROM_PYTHON in then and now["class_path"] == then["class_path"]:
            shared = (now[FROM_PYTHON].keys() & then[FROM_PYTHON].keys()) - {"digest"}
            if all(now[FROM_PYTHON][name] == then[FROM_PYTHON][name] for name in shared):
                config = replace(config, **{key: then})
    return config


def migrate_weights(weights: dict[str, "Tensor"], policy: "nn.Module", prefix: str = "") -> None:
    """Release 0.1.0 trained a copy of the encoder for the detector, which gets it back here.

    In a checkpoint, the names of the policy's weights start with `prefix`.
    """
    detector: Any = getattr(policy, "detector", None)
    encoder: Any = getattr(detector, "encoder", None)
    for place, part in policy.named_modules(remove_duplicate=False):
        if part is encoder and place != "detector.encoder":
            for name in part.state_dict():
                ours, theirs = (
                    weights.get(f"{prefix}{p}.{name}") for p in (place, "detector.encoder")
                )
                if ours is not None and theirs is not None and not ours.equal(theirs):
                    detector.encoder = deepcopy(part)
                    return


def migrate_checkpoint(state: dict[str, "Tensor"], policy: "nn.Module") -> None:
    """Release 0.1.0 had no schedules, and so did not count batches."""
    state.setdefault("batches", state["epochs"] * 0)
    migrate_weights(state, policy, "weights/policy.")


def pair_network_among(weights: dict[str, "Tensor"]) -> str | None:
    """Release 0.1.0 did not record where a policy holds it, but the weights' names show that."""
    last = ".pair_score.weight"
    return min((name.removesuffix(last) for name in weights if name.endswith(last)), default=None)
