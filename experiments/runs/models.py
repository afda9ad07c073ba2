"""From what `--model` names to a policy."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustercoref.agents import BatchPolicy, MentionDetector, RandomPolicy, Resolver, RuleDetector
from clustercoref.agents.core.expecting import set_expectation
from clustercoref.agents.core.model import (
    attach_detector,
    can_drop,
    check_weights_are_reachable,
    detector_of,
    has_weights,
    is_module,
)
from clustercoref.errors import InputError, unknown, warn
from clustercoref.experiments.config.classes import build, import_class
from clustercoref.experiments.config.schema import Config, Spec
from clustercoref.experiments.config.settings import mapping_settings
from clustercoref.experiments.runs.languages import choose_scheme
from clustercoref.experiments.runs.names import BUILT_IN, BUNDLED, ENGLISH, MULTILINGUAL, run_of
from clustercoref.experiments.runs.training_data import attach_training_data, training_data_of
from clustercoref.experiments.runs.trust import check_classes
from clustercoref.files import PathLike
from clustercoref.formats.text import MAX_TOKENS
from clustercoref.terminal import say

if TYPE_CHECKING:
    from torch import nn

WEIGHTS = ("best", "last", "pretrained")
# For a corpus, the bundled model whose detector learned that corpus's kind of mention.
_DETECTOR_OF_CORPUS = {"litbank": "literary", "ontogum": "general"}
_BALANCED_THRESHOLD = 0.3  # where general's detector is about as precise as it is complete
_IMPORT_PATH = re.compile(r"([^\W\d]\w*\.)+\w+")


def check_is_a_model(model: str) -> None:
    if model.endswith(".py"):
        import_class(model)  # says how to name a class in it
    if not (run_of(model) or model in BUILT_IN or _IMPORT_PATH.fullmatch(model)):
        names = ", ".join([*BUNDLED, *BUILT_IN])
        raise InputError(f"{model}: no such run folder, import path or model ({names})")


def load(
    model: PathLike | None = None,
    *,
    detector: PathLike | None = None,
    device: str = "cpu",
    allow: Collection[str] = (),
    max_tokens: int = MAX_TOKENS,
    scheme: str | None = None,
) -> Resolver:
    """A bundled model, a run folder or a policy, ready for text. It stores none of that text.

    Args:
        model: Without one, each text's language chooses: `general` for English, and
            `multilingual` for the rest.
        scheme: "ontonotes", "litbank" or "openboek": which mentions `multilingual` finds. With a
            scheme and no model, that one reads English too.
    """
    if model is None:
        named = partial(load, detector=detector, device=device, allow=allow, max_tokens=max_tokens)
        resolver = named(ENGLISH if scheme is None else MULTILINGUAL, scheme=scheme)
        resolver._for_other_languages = cache(partial(named, MULTILINGUAL))
        return resolver
    policy = load_policy(model, device=device, allow=allow)
    choose_scheme(policy, scheme)
    if detector:
        finder: MentionDetector | None = load_detector(detector, policy, device=device, allow=allow)
    else:
        finder = fitting_detector(policy, device)
    return Resolver(policy, finder, max_tokens)


def fitting_detector(policy: BatchPolicy, device: str) -> MentionDetector | None:
    """The policy's own, or else a bundled one that was trained on the same corpus."""
    if own := detector_of(policy):
        return own
    trained = training_data_of(policy)
    for corpus in trained.config.sources("train") if trained else ():
        if name := _DETECTOR_OF_CORPUS.get(corpus):
            say(f"the model has no mention detector, so it takes that of {name}")
            return load_detector(name, policy, device=device)
    return None


def load_detector(
    name: PathLike, policy: BatchPolicy, *, device: str = "cpu", allow: Collection[str] = ()
) -> MentionDetector:
    """Of a run or a bundled model; or "rules", "rules:SPACY_MODEL" or an import path."""
    kind, _, spacy_model = str(name).partition(":")
    if kind == "rules":
        return RuleDetector(spacy_model or None)
    if run_of(name):
        lender = load_policy(name, device=device, allow=allow)
        if not (own := detector_of(lender)):
            raise InputError(f"{name} has no mention detector")
        if can_drop(lender) and hasattr(own, "threshold"):
            own.threshold = max(own.threshold, 0.5)  # its own policy dropped the unlikely ones
        if name in BUNDLED and not detector_of(policy):
            # A policy that only ever met gold mentions would merge the doubtful candidates too.
            own.threshold = max(own.threshold, _BALANCED_THRESHOLD)  # type: ignore[attr-defined]
        return own
    if not _IMPORT_PATH.fullmatch(str(name)):
        raise InputError(f"{name}: no such run folder, detector (rules) or import path")
    made = import_class(str(name))
    try:
        detector = made() if issubclass(made, MentionDetector) else None
    except TypeError as error:
        raise InputError(f"cannot make {name} without arguments: {error}") from None
    if detector is None or is_module(detector):
        raise InputError(f"{name} must be a MentionDetector with no weights, or in a trained run")
    detector.build(policy)
    return detector


def load_policy(
    model: PathLike,
    arguments: Mapping[str, Any] | None = None,
    *,
    weights: str = "best",
    device: str = "cpu",
    allow: Collection[str] = (),
    into: BatchPolicy | None = None,
) -> BatchPolicy:
    """The policy of a run folder, a built-in name or an import path.

    `arguments` are for the class of the last two. A run that someone else trained may use only
    this package's classes and those in `allow`. A run that was trained from an object fills
    `into`, which must be made like it.
    """
    if weights not in WEIGHTS:
        raise unknown("weights", weights, WEIGHTS)
    run = run_of(model)
    if run and arguments:
        raise InputError("a run folder fixes its policy's arguments; they cannot be changed")
    if run:
        check_classes(run, [None if into else run.config.policy, run.config.detector], allow)
        policy = policy_of(run.config, into, run.build)
        attach_training_data(run, policy)
    elif into:
        raise InputError(f"{model} is not a run folder, so it has no weights to fill a policy with")
    else:
        policy = build(_spec(str(model), arguments or {}))
        check_weights_are_reachable(policy)
    if has_weights(policy):
        _load_weights(policy, run.weights(weights) if run else None, device)
    return policy


def policy_of(
    config: Config, given: BatchPolicy | None, build: Callable[[Spec], Any]
) -> BatchPolicy:
    """A run's policy, with the config's language and detector. One given keeps its own detector."""
    policy: BatchPolicy = build(config.policy) if given is None else given
    if isinstance(policy, RandomPolicy) and given is None:
        policy._add_seed(config.seed)
    check_weights_are_reachable(policy)
    if config.data.language:
        policy._language = config.data.language
    if config.draws:
        reward, singletons = config.play_for or "conll", config.data.singletons or "keep"
        set_expectation(policy, config.draws, reward, singletons)
    if config.detector and (given is None or not detector_of(given)):
        attach_detector(policy, build(config.detector))
    return policy


def _spec(model: str, arguments: Mapping[str, Any]) -> Spec:
    path = f"clustercoref.agents.{BUILT_IN[model]}" if model in BUILT_IN else model
    check_is_a_model(model)
    policy_class = import_class(path)
    if not issubclass(policy_class, BatchPolicy):
        raise InputError(f"{path} is not a subclass of clustercoref.agents.BatchPolicy")
    if inspect.isabstract(policy_class):
        raise InputError(f"{path} must define {', '.join(policy_class.__abstractmethods__)}")
    parameters = inspect.signature(policy_class).parameters.values()
    if not arguments and all(parameter.default is not parameter.empty for parameter in parameters):
        return {"class_path": path}
    from clustercoref.experiments.config.parsing import resolve_config  # imports torch

    return resolve_config(mapping_settings({"policy": {"class_path": path, **arguments}})).policy


def _load_weights(policy: "nn.Module", path: Path | None, device: str) -> None:
    from clustercoref.experiments.runs.devices import use_device  # imports torch
    from clustercoref.experiments.runs.tensors import load_weights

    if path:
        load_weights(policy, path)
    else:
        warn(f"{type(policy).__name__} is untrained; `train --policy` makes a run folder of it")
    policy.to(use_device(device)).eval()
