"""What a run's config says of the parts that were given to `train` as objects."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import isfunction

from clustercoref.agents import BatchPolicy, Learner
from clustercoref.agents.core.model import detector_of, is_module
from clustercoref.corpora import SPLITS
from clustercoref.document import Document
from clustercoref.errors import InputError, unknown
from clustercoref.experiments.config.classes import FROM_PYTHON, with_public_paths
from clustercoref.experiments.config.schema import IN_MEMORY, Config, DataConfig, Inferred, Spec


def described(
    config: Config,
    policy: BatchPolicy | None,
    learner: Learner | None,
    data: Mapping[str, Sequence[Document]] | None,
) -> Config:
    for given, kind in ((policy, BatchPolicy), (learner, Learner)):
        if given is not None and not isinstance(given, kind):
            raise InputError(
                f"expected an instance of a subclass of {kind.__name__}, not {given!r}"
            )
    if policy is not None:
        own = detector_of(policy)
        config = replace(
            config, policy=_spec(policy), detector=_spec(own) if own else config.detector
        )
    if learner is not None:
        config = replace(config, learner=_spec(learner))
    if data is not None:
        config = replace(config, data=_in_memory(data, config.data))
    return config


def _spec(part: object) -> Spec:
    """What tells systems apart: its plain, public attributes, and a digest of its layers'."""
    layers = (
        [(name, type(m).__name__, m.extra_repr(), _plain(m)) for name, m in part.named_modules()]
        if is_module(part)
        else []
    )
    shapes = [tuple(p.shape) for p in part.parameters()] if is_module(part) else []
    digest = hashlib.sha256(ascii((layers, shapes)).encode()).hexdigest()[:8]
    path = with_public_paths(f"{type(part).__module__}.{type(part).__qualname__}")
    return {"class_path": path, FROM_PYTHON: _plain(part) | {"digest": digest}}


def _plain(part: object) -> dict[str, object]:
    """A function goes by its name."""
    values = {name: v.__qualname__ if isfunction(v) else v for name, v in vars(part).items()}
    return {
        name: value
        for name, value in values.items()
        if type(value) in (bool, int, float, str) and name[0] != "_" and name != "training"
    }


def _in_memory(data: Mapping[str, Sequence[Document]], own: DataConfig) -> DataConfig:
    for split, documents in data.items():
        if split not in SPLITS:
            raise unknown("split", split, SPLITS)
        if not all(isinstance(document, Document) for document in documents):
            raise InputError(f"data[{split!r}] must be a list of Documents")
    if not {"train", "dev"} <= data.keys():
        raise InputError('data needs documents under both "train" and "dev"')
    test = IN_MEMORY if "test" in data else None
    of_the_corpus = isinstance(own.singletons, Inferred) and own.singletons == "keep"
    singletons = None if of_the_corpus else own.singletons  # None leaves it to the gold
    return DataConfig(None, 0, IN_MEMORY, IN_MEMORY, test, singletons, language=own.language)
