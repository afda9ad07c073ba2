"""What a run tells the terminal and TensorBoard, whose steps are the optimiser's updates."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from clustercoref.agents import BatchPolicy, record
from clustercoref.agents.core.model import detector_of
from clustercoref.document import Document, Span
from clustercoref.envs.core.boards import find_mentions
from clustercoref.errors import warn
from clustercoref.experiments.runs.history import Epoch, f1_of
from clustercoref.extras import MissingExtra
from clustercoref.metrics.definitions import TITLES
from clustercoref.terminal import say

_PLAYED = 500  # mentions, for a picture of the first few
_NOT_PRINTED = ("gradient_norm", "learning_rate")


class Report:
    def __init__(self, folder: Path, updates: int) -> None:
        # purge_step hides what a killed run logged of an epoch that it did not finish.
        self._log = SummaryWriter(folder, purge_step=updates + 1 if updates else 0)

    def close(self) -> None:
        self._log.close()

    def start(self, dev: dict[str, Any]) -> None:
        say(f"before training: {_conll(dev)}")

    def updates(self, logs: Sequence[Mapping[str, float]], before: int) -> None:
        for number, figures in enumerate(logs, start=before + 1):
            for name, value in figures.items():
                self._log.add_scalar(f"train/{name}", value, number)

    def dev(self, dev: dict[str, Any], updates: int) -> None:
        for metric in TITLES:
            self._log.add_scalar(f"dev/{metric}", f1_of(dev, metric), updates)
        for name, value in dev.get("detector", {}).items():
            self._log.add_scalar(f"dev/detector_{name}", value, updates)

    def picture(self, policy: BatchPolicy, document: Document, updates: int) -> None:
        try:
            from clustercoref.experiments.inspection.picture import forest_picture
        except MissingExtra as error:  # said where the picture would be
            self._log.add_text("dev/merge_tree", str(error), updates)
            return

        def opening(text: Document) -> tuple[Span, ...]:
            detector = detector_of(policy)
            return (find_mentions(text, detector) if detector else document.mentions)[:_PLAYED]

        picture = forest_picture(record(policy, document, mentions=opening, shares=False))
        self._log.add_image("dev/merge_tree", picture, updates, dataformats="HWC")

    def epoch(self, epoch: Epoch, total: int) -> None:
        self._log.flush()
        shown = (item for item in epoch["train"].items() if item[0] not in _NOT_PRINTED)
        figures = "".join(f"{name} {value:.3f}, " for name, value in shown)
        name = f"epoch {epoch['epoch']}/{total} ({epoch['stage']})"
        say(f"{name}: {figures}{_conll(epoch['dev'])}, {epoch['seconds']:.0f} s")
        if (action := epoch.get("collapsed")) is not None:
            warn(
                f"after epoch {epoch['epoch']} the policy has collapsed to one action: on dev it "
                f"nearly always {f'takes action {action}' if action else 'passes'}. A lower "
                "learning rate or more entropy may help"
            )
        if epoch.get("stopped"):
            say("stopping early: the dev score is no longer rising")


def _conll(dev: Mapping[str, Any]) -> str:
    return f"dev CoNLL F1 {100 * dev['conll']:.2f} (singletons: {dev['singletons']})"
