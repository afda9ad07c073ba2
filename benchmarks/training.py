"""Runs of one epoch, with their dev scoring. Time in the encoder, which is cached, is left out."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import with_encoder_seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import Document
from clustercoref.experiments import TrainedRun, load_config, train


def measure(workload: Workload) -> Iterator[Row]:
    documents, dev = workload.documents("train"), workload.documents("dev")
    for preset in ("litbank-gold", "litbank-gold-rl"):
        one_epoch(preset, workload.settings, documents[:1], dev[:1])  # compiles and imports
        taken, run = one_epoch(preset, workload.settings, documents, dev)
        yield Row(f"a run of one epoch of `{preset}`", taken, "s")
        step = 1e6 * taken / run.history[-1]["steps"]
        yield Row(f"the same for each step that `{preset}` plays", step, "µs")


def one_epoch(
    preset: str, settings: dict[str, object], documents: Sequence[Document], dev: Sequence[Document]
) -> tuple[float, TrainedRun]:
    config = load_config(preset, {**settings, "pretrain_epochs": 0, "epochs": 1})
    data, runs = {"train": documents, "dev": dev}, []
    with TemporaryDirectory() as folder:
        total, encoder = with_encoder_seconds(
            lambda: runs.append(train(config, Path(folder, "run"), data=data))
        )
    return total - encoder, runs[0]
