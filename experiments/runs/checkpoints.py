"""A run's checkpoint. Writing it is what finishes an epoch."""

from typing import NamedTuple

import torch
from torch import nn

from clustercoref.agents.learners.trainer import Trainer
from clustercoref.errors import InputError
from clustercoref.experiments.migrations import migrate_checkpoint
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.tensors import load_tensors, save_tensors


class Progress(NamedTuple):
    epochs: int = 0
    batches: int = 0  # of the second stage, which the schedule counts


def save_checkpoint(run: Run, trainer: Trainer, progress: Progress) -> None:
    counts = {name: torch.tensor(count) for name, count in progress._asdict().items()}
    save_tensors(trainer.state() | counts, run.checkpoint)


def restore_checkpoint(run: Run, trainer: Trainer, policy: nn.Module) -> Progress:
    if not run.checkpoint.exists():
        return Progress()
    state = load_tensors(run.checkpoint)
    try:
        migrate_checkpoint(state, policy)
        trainer.restore(state)
    except InputError:
        raise
    except (KeyError, RuntimeError, ValueError):
        raise InputError(f"{run.checkpoint} is damaged, or is another run's") from None
    return Progress(int(state["epochs"]), int(state["batches"]))


def check_checkpoint(run: Run) -> None:
    """Without this, a run that has lost a file would be trained over, or be called done."""
    saved, best = 0, run.weights("best")
    if run.checkpoint.exists():
        if (epochs := load_tensors(run.checkpoint).get("epochs")) is None:
            raise InputError(f"{run.checkpoint} is damaged, or is another run's")
        saved = int(epochs)
    if not saved <= len(run.history) <= saved + 1:  # a kill can fall between the two writes
        raise InputError(
            f"{run.folder} cannot be resumed: history.json has {len(run.history)} epochs, and "
            f"{run.checkpoint.name} {f'has {saved}' if saved else 'is missing'}"
        )
    if best.exists() and not run.history_file.exists():
        raise InputError(f"{run.folder} cannot be resumed: history.json is missing")
    if saved:
        if not best.exists():
            raise InputError(
                f"{run.folder} cannot be resumed: {best.name} is missing; put it back, or train "
                "again in another folder"
            )
        load_tensors(best)  # refuses a damaged file
