"""From what `--model` names to a policy."""

import inspect
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from clustercoref.agents import MentionDetector, Policy, Resolver, RuleDetector
from clustercoref.agents.playing.policy import (
    attach_detector,
    check_weights_are_reachable,
    detector_of,
    has_weights,
)
from clustercoref.errors import InputError, unknown, warn
from clustercoref.experiments.config.classes import build, import_class
from clustercoref.experiments.config.schema import Spec
from clustercoref.experiments.config.settings import Setting, flatten
from clustercoref.experiments.runs.folder import Run
from clustercoref.files import PathLike
from clustercoref.formats.text import MAX_TOKENS

BUILT_IN = {
    "random": "RandomPolicy",
    "string-match": "StringMatch",
    "oracle": "Oracle",
    "hobbs": "Hobbs",
}
BUNDLED = ("general", "literary")
WEIGHTS = ("best", "last")
_IMPORT_PATH = re.compile(r"([^\W\d]\w*\.)+\w+")


def run_of(model: PathLike) -> Run | None:
    """A folder with the name of a built-in or bundled model goes by a path, such as ./general."""
    if model in BUNDLED:
        return Run(Path(__file__).parents[1] / "bundled" / str(model))
    return Run(model) if model not in BUILT_IN and Path(model).expanduser().exists() else None


def check_is_a_model(model: str) -> None:
    if model.endswith(".py"):
        import_class(model)  # says how to name a class in it
    if not (run_of(model) or model in BUILT_IN or _IMPORT_PATH.fullmatch(model)):
        names = ", ".join([*BUNDLED, *BUILT_IN])
        raise InputError(f"{model}: no such run folder, import path or model ({names})")


def load(
    model: PathLike = "general",
    *,
    detector: PathLike | None = None,
    device: str = "cpu",
    allow: Collection[str] = (),
    max_tokens: int = MAX_TOKENS,
) -> Resolver:
    """A bundled model, a run folder or a policy, ready for text. It stores none of that text."""
    policy = load_policy(model, device=device, allow=allow)
    other = load_detector(detector, policy, device=device, allow=allow) if detector else None
    for part in (policy, other):
        for module in getattr(part, "modules", tuple)():
            if hasattr(module, "on_disk"):
                module.on_disk = False
    return Resolver(policy, other, max_tokens)


def load_detector(
    name: PathLike, policy: Policy, *, device: str = "cpu", allow: Collection[str] = ()
) -> MentionDetector:
    """Of a run or a bundled model; or "rules", "rules:SPACY_MODEL" or an import path."""
    kind, _, spacy_model = str(name).partition(":")
    if kind == "rules":
        return RuleDetector(spacy_model or None)
    if run_of(name):
        if not (own := detector_of(load_policy(name, device=device, allow=allow))):
            raise InputError(f"{name} has no mention detector")
        return own
    if not _IMPORT_PATH.fullmatch(str(name)):
        raise InputError(f"{name}: no such run folder, detector (rules) or import path")
    made = import_class(str(name))
    if not issubclass(made, MentionDetector) or hasattr(made, "state_dict"):
        raise InputError(f"{name} must be a MentionDetector with no weights, or in a trained run")
    try:
        detector = made()
    except TypeError as error:
        raise InputError(f"cannot make {name} without arguments: {error}") from None
    detector.build(policy)
    return detector


def load_policy(
    model: PathLike,
    arguments: Mapping[str, Any] | None = None,
    *,
    weights: str = "best",
    device: str = "cpu",
    allow: Collection[str] = (),
) -> Policy:
    """The policy of a run folder, a built-in name or an import path.

    `arguments` are for the class of the last two. A run that someone else trained may use only
    this package's classes and those in `allow`.
    """
    if weights not in WEIGHTS:
        raise unknown("weights", weights, WEIGHTS)
    run = run_of(model)
    if run and arguments:
        raise InputError("a run folder fixes its policy's arguments; they cannot be changed")
    if run:
        spec = run.config.policy
        run.check_classes([spec, run.config.detector], allow)
    else:
        spec = _spec(str(model), arguments or {})
    policy: Policy = run.build(spec) if run else build(spec)
    check_weights_are_reachable(policy)
    if run and run.config.detector:
        attach_detector(policy, run.build(run.config.detector))
    if has_weights(policy):
        _load_weights(policy, run.weights(weights) if run else None, device)
    return policy


def _spec(model: str, arguments: Mapping[str, Any]) -> Spec:
    path = f"clustercoref.agents.{BUILT_IN[model]}" if model in BUILT_IN else model
    check_is_a_model(model)
    policy_class = import_class(path)
    if not issubclass(policy_class, Policy):
        raise InputError(f"{path} is not a subclass of clustercoref.agents.Policy")
    if inspect.isabstract(policy_class):
        raise InputError(f"{path} must define {', '.join(policy_class.__abstractmethods__)}")
    parameters = inspect.signature(policy_class).parameters.values()
    if not arguments and all(parameter.default is not parameter.empty for parameter in parameters):
        return {"class_path": path}
    from clustercoref.experiments.config.parsing import resolve_config  # imports torch

    settings = flatten({"policy": {"class_path": path, **arguments}})
    return resolve_config([Setting(key, value) for key, value in settings.items()]).policy


def _load_weights(policy: Any, path: Path | None, device: str) -> None:
    from clustercoref.experiments.runs.tensors import load_weights, use_device  # imports torch

    if path:
        load_weights(policy, path)
    else:
        warn(f"{type(policy).__name__} is untrained; `train --policy` makes a run folder of it")
    policy.to(use_device(device)).eval()
