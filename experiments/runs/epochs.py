"""The loop over epochs. It can be killed at any moment, and resumed."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from copy import deepcopy
from itertools import islice, repeat
from random import SystemRandom
from typing import cast

import numpy as np
from torch import nn

from clustercoref.agents import Encoder, Lesson, Supervised, TunedEncoder
from clustercoref.agents.core.model import has_weights, in_language_of
from clustercoref.agents.learners.base import mean_logs
from clustercoref.agents.learners.trainer import Trainer
from clustercoref.document import Document
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.batches import Batches
from clustercoref.experiments.runs.checkpoints import Progress, restore_checkpoint, save_checkpoint
from clustercoref.experiments.runs.devices import reproducible, seed_everything
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.history import Epoch, scorings, since_best
from clustercoref.experiments.runs.parts import Parts
from clustercoref.experiments.runs.reporting import Report
from clustercoref.experiments.runs.sampling import draw_epoch
from clustercoref.experiments.runs.tensors import load_weights, save_tensors
from clustercoref.experiments.runs.validation import validate
from clustercoref.terminal import progress, say

Callback = Callable[[Epoch], object]
_PICTURE_EVERY = 5  # epochs, counting back from the last


def train_epochs(config: Config, parts: Parts, run: Run, callbacks: Sequence[Callback]) -> None:
    """It leaves the policy with its best weights."""
    if not has_weights(parts.policy):
        say(f"{type(parts.policy).__name__} has nothing to train; scoring it")
        run.history = [{"epoch": 1, "stage": "train", "train": {}, **validate(config, parts)}]
        for callback in callbacks:
            callback(run.history[0])
        return
    training = _Training(config, parts, run)
    with training.holding():
        _precompute(parts)  # with every thread, since it is done once for many runs
    updates = training.trainer.steps
    with reproducible(config.device, config.threads), closing(Report(run.logs, updates)) as report:
        training.finish(report, callbacks)
    load_weights(training.weights.eval(), run.weights("best"))


class _Training:
    def __init__(self, config: Config, parts: Parts, run: Run) -> None:
        self.config, self.parts, self.run = config, parts, run
        self.weights = cast(nn.Module, parts.policy)
        self.trainer = Trainer(parts.policy, parts.learner, parts.optimising)
        self.stages = ["pretrain"] * config.pretrain_epochs + ["train"] * config.epochs
        done, self.batches = restore_checkpoint(run, self.trainer, self.weights)
        self.history = run.history[:done]
        self.rates = islice(parts.optimising.rates(config.learning_rate), self.batches, None)

    def finish(self, report: Report, callbacks: Sequence[Callback]) -> None:
        while len(self.history) < len(self.stages) and not self._out_of_patience():
            with self.holding():
                epoch = self._epoch(report)
            self.run.history = self.history
            # Only this write finishes an epoch. A resumed run repeats the ones above alike.
            save_checkpoint(self.run, self.trainer, Progress(len(self.history), self.batches))
            if any([callback(deepcopy(epoch)) is True for callback in callbacks]):  # noqa: C419
                epoch.setdefault("stopped", "callback")
                self.run.history = self.history
                return

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Tuned encoders wait, if the next epoch is a frozen one."""
        encoders = [part for part in self.weights.modules() if isinstance(part, TunedEncoder)]
        for encoder in encoders:
            encoder.hold(len(self.history) < self.config.frozen_epochs)
        try:
            yield
        finally:
            for encoder in encoders:
                encoder.hold(False)

    def _epoch(self, report: Report) -> Epoch:
        started, done = time.monotonic(), len(self.history)
        epoch: Epoch = {"epoch": done + 1, "stage": self.stages[done]}
        self.history.append(epoch)
        if done:
            self.history[done - 1].pop("stopped", None)
        elif self.parts.continues:
            epoch["start"] = validate(self.config, self.parts, choose_thresholds=False)["dev"]
            report.start(epoch["start"])
            self._keep_if_best(report)
        played = self.trainer.steps_played
        epoch["train"] = self._learn(epoch, report)
        with self.trainer.averaged():
            if not self._out_of_patience():
                epoch |= validate(self.config, self.parts)
                self._keep_if_best(report)
            else:  # the weights are those of the last check
                epoch |= epoch["checks"].pop()
            save_tensors(self.weights.state_dict(), self.run.weights("last"))
            if done + 1 == self.config.pretrain_epochs:
                save_tensors(self.weights.state_dict(), self.run.weights("pretrained"))
            if (len(self.stages) - len(self.history)) % _PICTURE_EVERY == 0:
                report.picture(self.parts.policy, self.parts.splits.dev[0], self.trainer.steps)
        if self._out_of_patience():
            epoch["stopped"] = "patience"
        epoch |= {"updates": self.trainer.steps, "steps": self.trainer.steps_played - played}
        epoch["seconds"] = round(time.monotonic() - started, 1)
        report.epoch(epoch, len(self.stages))
        return epoch

    def _learn(self, epoch: Epoch, report: Report) -> dict[str, float]:
        config, trainer, pretraining = self.config, self.trainer, epoch["stage"] == "pretrain"
        learner, logs = Supervised() if pretraining else self.parts.learner, []
        rates = repeat(config.pretrain_learning_rate) if pretraining else self.rates
        size = 1 if pretraining else config.documents_per_update or learner.documents_per_update
        documents, lesson = self._draw()
        supervised = isinstance(learner, Supervised)
        batches = Batches(
            self.parts.policy, documents, size, config.piece_size, supervised, config.gather_below
        )
        shown = progress(range(len(batches)), f"epoch {epoch['epoch']}/{len(self.stages)}")
        for number, batch in zip(shown, batches, strict=True):
            before, lessons = trainer.steps, list(map(lesson, batch))
            logs += (new := trainer.learn(learner, lessons, next(rates)))
            report.updates(new, before)
            self.batches += not pretraining
            every = config.score_every
            if every and trainer.steps // every > before // every and number < len(batches) - 1:
                with trainer.averaged():
                    check = {"updates": trainer.steps, **validate(config, self.parts)}
                    epoch.setdefault("checks", []).append(check)
                    self._keep_if_best(report)
                if self._out_of_patience():
                    break
        return {name: mean for name, mean in mean_logs(logs).items() if name != "steps_per_second"}

    def _draw(self) -> tuple[list[Document], Callable[[Document], Lesson]]:
        config, done = self.config, len(self.history) - 1
        # Each epoch is seeded afresh, so a checkpoint need not hold any generator's state.
        random = np.random.default_rng([config.seed, done])
        seed_everything(int(random.integers(2**32)))
        number = self.stages[:done].count(self.stages[done])
        documents = draw_epoch(self.parts.splits.corpora, config.data.weights, random)
        scoring = self.parts.reward, config.reward_singletons
        return documents, lambda document: Lesson(document, number, random, *scoring)

    def _keep_if_best(self, report: Report) -> None:
        report.dev(scorings(self.history)[-1]["dev"], self.trainer.steps)
        if since_best(self.history, self.config.best_among) == 0:
            save_tensors(self.weights.state_dict(), self.run.weights("best"))

    def _out_of_patience(self) -> bool:
        """The learner is measured against its own best, since it may begin with a dip."""
        patience, scored = self.config.patience, scorings(self.history)
        learning = bool(scored) and scored[-1]["stage"] == "train"
        return bool(patience and learning and since_best(self.history, "learner") >= patience)


def _precompute(parts: Parts) -> None:
    documents = [*parts.splits.train, *parts.splits.dev]
    SystemRandom().shuffle(documents)  # so that parallel runs share the work
    for module in cast(nn.Module, parts.policy).modules():
        if isinstance(module, Encoder):
            for document in progress(documents, "encoding"):
                module.precompute(in_language_of(parts.policy, document))
