"""Training a run, epoch by epoch, so that it can be killed at any moment and resumed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from random import SystemRandom
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from clustercoref.agents import Encoder, Lesson, PairNetwork, Supervised, evaluating, record
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.agents.playing.policy import (
    attach_detector,
    check_weights_are_reachable,
    detector_of,
    has_weights,
)
from clustercoref.errors import InputError, warn
from clustercoref.experiments.config.classes import build
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.console import progress, say
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.experiments.inspection.picture import forest_picture
from clustercoref.experiments.runs.drawing import draw_epoch
from clustercoref.experiments.runs.folder import Run, best_epoch, dev_f1
from clustercoref.experiments.runs.provenance import make_record, warn_of_seen
from clustercoref.experiments.runs.resuming import check_checkpoint, check_resumable
from clustercoref.experiments.runs.tensors import (
    load_tensors,
    load_weights,
    save_tensors,
    use_device,
)
from clustercoref.files import PathLike
from clustercoref.metrics.definitions import TITLES

_PICTURE_EVERY = 5  # epochs, counting back from the last


def train(config: Config, out: PathLike, resume: bool = False) -> None:
    """Train into the folder `out`. With `resume`, go on from its last finished epoch."""
    run = Run(out)
    run.check_free(resume)
    threads = config.threads or (run.config.threads if run.exists() else torch.get_num_threads())
    config = replace(deepcopy(config), threads=threads)  # building it pins its arguments
    training = _Training(config, run)  # whatever can be refused is, before the folder is made
    # A run under way no longer needs the one that it started from.
    source = run if run.checkpoint.exists() else Run(config.init) if config.init else None
    inherited = source.record["trained_on"] if source else []
    origins = make_record(config, training.splits, inherited, training.corpora)
    warn_of_seen(origins, training.splits["dev"], "the dev split")
    with run.claimed(resume):
        check_checkpoint(run)
        if run.exists() and run.history:  # before its first epoch, a run has nothing to lose
            check_resumable(run, config, origins)
            origins = run.record
        run.begin(config, origins)
        training.finish()


class _Training:
    def __init__(self, config: Config, run: Run) -> None:
        self.config, self.run = config, run
        self.corpora = config.data.load_each("train")
        self.splits = {"train": list(chain(*self.corpora)), "dev": config.data.load("dev")}
        for split, documents in self.splits.items():
            if not any(len(document.mentions) > 1 for document in documents):
                raise InputError(f"no document of the {split} split has two gold mentions")
            if bare := sum(not document.clusters for document in documents):
                fate = "are left out" if split == "train" else "count as having no mention"
                warn(f"{bare} document(s) of the {split} split have no gold clusters, and {fate}")
        for source, documents in zip(config.data.sources("train"), self.corpora, strict=True):
            if not any(len(document.mentions) > 1 for document in documents):
                raise InputError(f"no document of {source} has two gold mentions")
        device = use_device(config.device)
        torch.manual_seed(config.seed)
        self.policy, self.learner, self.reward = map(
            build, (config.policy, config.learner, config.reward)
        )
        check_weights_are_reachable(self.policy)
        if config.detector:
            attach_detector(self.policy, build(config.detector))
        self.detector = detector_of(self.policy)
        self.trainable = has_weights(self.policy)
        if self.trainable:
            if config.init and not run.checkpoint.exists():
                _start_from(Run(config.init), self.policy)
            self.policy.to(device)
            self.learner.to(device)

    def finish(self) -> None:
        if not self.trainable:
            say(f"{type(self.policy).__name__} has nothing to train; scoring it")
            self.run.history = [{"epoch": 1, "stage": "train", "train": {}, "dev": self._score()}]
            return
        config, run = self.config, self.run
        trainer = Trainer(self.policy, self.learner, config.weight_decay, config.average)
        history = []
        if run.checkpoint.exists():
            state = load_tensors(run.checkpoint)
            try:
                trainer.restore(state)
                history = run.history[: int(state["epochs"])]
            except (KeyError, RuntimeError, ValueError):
                raise InputError(f"{run.checkpoint} is damaged, or is another run's") from None
        stages = ["pretrain"] * config.pretrain_epochs + ["train"] * config.epochs
        self._encode()
        # purge_step hides what a killed run logged of an epoch that it did not finish.
        with _threads(config.threads), SummaryWriter(run.logs, purge_step=len(history) + 1) as log:
            for done in range(len(history), len(stages)):
                started = time.monotonic()
                epoch: dict[str, Any] = {"epoch": done + 1, "stage": stages[done]}
                epoch["train"] = self._learn(trainer, stages, done)
                with trainer.averaged():
                    epoch["dev"] = self._score()
                    history.append(epoch)
                    if (len(stages) - len(history)) % _PICTURE_EVERY == 0:
                        self._draw(log, len(history))
                    save_tensors(self.policy.state_dict(), run.weights("last"))
                    if best_epoch(history) is epoch:
                        save_tensors(self.policy.state_dict(), run.weights("best"))
                epoch["seconds"] = round(time.monotonic() - started, 1)
                _report(epoch, len(stages), log)
                run.history = history
                # Only this write finishes an epoch. A resumed run repeats the ones above alike.
                save_tensors(trainer.state() | {"epochs": torch.tensor(done + 1)}, run.checkpoint)

    def _encode(self) -> None:
        documents = [document for split in self.splits.values() for document in split]
        SystemRandom().shuffle(documents)  # so that parallel runs share the work
        for module in self.policy.modules():
            if isinstance(module, Encoder):
                for document in progress(documents, "encoding"):
                    module.precompute(document)

    def _learn(self, trainer: Trainer, stages: list[str], done: int) -> dict[str, float]:
        config, stage = self.config, stages[done]
        # Each epoch is seeded afresh, so a checkpoint need not hold any generator's state.
        random = np.random.default_rng([config.seed, done])
        torch.manual_seed(random.integers(2**32))
        epoch = stages[:done].count(stage)
        lessons = [
            Lesson(document, epoch, random, self.reward, config.reward_singletons)
            for document in draw_epoch(self.corpora, config.data.weights, random)
        ]
        shown = progress(lessons, f"epoch {done + 1}/{len(stages)}")
        if stage == "pretrain":
            return trainer.train(Supervised(), shown, config.pretrain_learning_rate)
        return trainer.train(self.learner, shown, config.learning_rate)

    def _draw(self, log: SummaryWriter, epoch: int) -> None:
        picture = forest_picture(
            record(self.policy, self.splits["dev"][0], mentions=self.detector, shares=False)
        )
        log.add_image("dev/merge_tree", picture, epoch, dataformats="HWC")

    def _score(self) -> dict[str, Any]:
        singletons = self.config.data.singletons or "keep"
        if hasattr(self.policy, "tune"):
            with evaluating(self.policy):
                self.policy.tune(self.splits["dev"], singletons)
        return evaluate(self.policy, self.splits["dev"], singletons).as_dict()


def _start_from(source: Run, policy: nn.Module) -> None:
    networks = [module for module in policy.modules() if isinstance(module, PairNetwork)]
    if not networks:
        raise InputError(f"--init needs {type(policy).__name__} to hold a PairNetwork")
    path, marker = source.weights("best"), "pair_score.weight"
    if not source.exists():
        raise InputError(f"--init: {source.folder} is not a run folder")
    prefixes = [name.removesuffix(marker) for name in load_tensors(path) if name.endswith(marker)]
    if not prefixes:
        raise InputError(f"--init needs the policy of {source.folder} to hold a PairNetwork")
    load_weights(networks[0], path, prefix=min(prefixes))


@contextmanager
def _threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _report(epoch: dict[str, Any], total: int, log: SummaryWriter) -> None:
    number, dev = epoch["epoch"], epoch["dev"]
    for name, value in epoch["train"].items():
        log.add_scalar(f"train/{name}", value, number)
    for metric in TITLES:
        log.add_scalar(f"dev/{metric}", dev_f1(epoch, metric), number)
    for name, value in dev.get("detector", {}).items():
        log.add_scalar(f"dev/detector_{name}", value, number)
    log.flush()
    figures = "".join(f"{name} {value:.3f}, " for name, value in epoch["train"].items())
    say(
        f"epoch {number}/{total} ({epoch['stage']}): {figures}dev CoNLL F1 "
        f"{100 * dev['conll']:.2f} (singletons: {dev['singletons']}), {epoch['seconds']:.0f} s"
    )
