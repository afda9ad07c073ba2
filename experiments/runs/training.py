"""`train`: from a config, or from objects, to a run folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from clustercoref.agents import BatchPolicy, Learner
from clustercoref.agents.core.model import has_weights
from clustercoref.document import Document
from clustercoref.errors import located
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.evaluation.gold import seen_among
from clustercoref.experiments.migrations import (
    in_format_1,
    with_format_1_defaults,
    with_stored_objects,
)
from clustercoref.experiments.runs.checkpoints import check_checkpoint
from clustercoref.experiments.runs.epochs import train_epochs
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.objects import described
from clustercoref.experiments.runs.parts import assemble
from clustercoref.experiments.runs.provenance import make_record
from clustercoref.experiments.runs.resuming import check_resumable
from clustercoref.experiments.runs.splits import (
    load_splits,
    with_singleton_setting,
    without_unlabelled,
)
from clustercoref.experiments.runs.starting import pair_network_of, source_of
from clustercoref.experiments.runs.training_data import attach_training_data, trained_on
from clustercoref.experiments.runs.trust import trust
from clustercoref.files import PathLike


@dataclass(frozen=True)
class TrainedRun:
    """What `train` returns: the folder, the policy with its best weights, each epoch's figures."""

    folder: Path
    policy: BatchPolicy = field(repr=False)  # with the best weights, and dropout off
    history: list[dict[str, Any]] = field(repr=False)  # as in history.json
    _data: Mapping[str, Sequence[Document]] = field(repr=False)  # what was given in memory


def train(
    config: Config,
    out: PathLike,
    resume: bool = False,
    policy: BatchPolicy | None = None,
    learner: Learner | None = None,
    data: Mapping[str, Iterable[Document]] | None = None,
    callbacks: Iterable[Callable[[dict[str, Any]], object]] = (),
) -> TrainedRun:
    """Train into the folder `out`. With `resume`, go on from its last finished epoch.

    `policy`, `learner` and `data`, which has "train", "dev" and perhaps "test", take the place of
    the config's. Each callback gets every epoch's figures, and stops the run by returning True.
    """
    run, documents = Run(out), {split: list(of) for split, of in (data or {}).items()}
    run.check_free(resume)
    format_1 = in_format_1(run)
    threads = config.threads or (run.config.threads if run.exists() else torch.get_num_threads())
    config = replace(deepcopy(config), threads=threads)  # building it pins its arguments
    config = with_format_1_defaults(config) if format_1 else config
    config = described(config, policy, learner, None if data is None else documents)
    config = with_stored_objects(config, run.config) if format_1 else config

    # Whatever can be refused is, before the folder is made.
    under_way = run.checkpoint.exists()  # it then no longer needs the run that it started from
    source = None if under_way else source_of(config)
    splits = load_splits(config, documents)
    splits = splits.words_only() if format_1 else splits
    config = with_singleton_setting(config, splits)
    origins = make_record(config, splits.corpora, splits.dev, source, trained_on(policy))
    # A run's dev scores must all be of the same documents, and format 1 left none out.
    splits = splits if format_1 else without_unlabelled(splits)
    parts = assemble(config, policy, learner, splits, source)
    if has_weights(parts.policy) and not under_way:
        with located("the dev split"):
            seen_among(splits.dev, set(origins["trained_on"]), config.allow_seen)
    origins["pair_network"] = pair_network_of(parts.policy)

    with run.claimed(resume):
        check_checkpoint(run)
        if run.exists() and run.history:  # before its first epoch, a run has nothing to lose
            check_resumable(run, config, origins)
            origins = run.record if under_way else run.record | origins
        run.begin(config, origins)
        trust(run)
        attach_training_data(Run(out), parts.policy)
        train_epochs(config, parts, run, list(callbacks))
    return TrainedRun(run.folder, parts.policy, run.history, documents)
