"""`train`: from a config, or from objects, to a run folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from clustercoref.agents import Learner, Policy
from clustercoref.document import Document
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.checkpoints import check_checkpoint
from clustercoref.experiments.runs.epochs import train_epochs
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.objects import described
from clustercoref.experiments.runs.parts import assemble
from clustercoref.experiments.runs.provenance import make_record, warn_of_seen, weights_checksum
from clustercoref.experiments.runs.resuming import as_started, check_resumable
from clustercoref.experiments.runs.starting import pair_network_of, source_of
from clustercoref.experiments.runs.trust import trust
from clustercoref.files import PathLike


@dataclass(frozen=True)
class TrainedRun:
    """What `train` returns: the folder, the policy with its best weights, each epoch's figures."""

    folder: Path
    policy: Policy = field(repr=False)  # with the best weights, and dropout off
    history: list[dict[str, Any]] = field(repr=False)  # as in history.json
    _data: Mapping[str, Sequence[Document]] = field(repr=False)  # what was given in memory


def train(
    config: Config,
    out: PathLike,
    resume: bool = False,
    policy: Policy | None = None,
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
    threads = config.threads or (run.config.threads if run.exists() else torch.get_num_threads())
    config = replace(deepcopy(config), threads=threads)  # building it pins its arguments
    config = described(config, policy, learner, None if data is None else documents)
    config = as_started(run, config)
    # A run under way no longer needs the one that it started from.
    source = run if run.checkpoint.exists() else source_of(config)
    start = {"source_sha256": weights_checksum(source)} if source and source is not run else {}
    # Whatever can be refused is, before the folder is made.
    parts = assemble(config, policy, learner, documents, None if source is run else source)
    inherited = source.record["trained_on"] if source else []
    origins = make_record(config, parts.splits, inherited, parts.corpora)
    origins["pair_network"] = pair_network_of(parts.policy)
    warn_of_seen(origins, parts.splits["dev"], "the dev split")
    with run.claimed(resume):
        check_checkpoint(run)
        if run.exists() and run.history:  # before its first epoch, a run has nothing to lose
            check_resumable(run, config, origins)
            origins = run.record
        run.begin(config, origins | start)
        trust(run)
        train_epochs(config, parts, run, list(callbacks))
    return TrainedRun(run.folder, parts.policy, run.history, documents)
