"""`inspect --html` on a novel. Hashed word vectors take the place of the encoder's cache."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import command_seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import load_corpus
from clustercoref.experiments import load_config, train


def measure(workload: Workload) -> Iterator[Row]:
    corpus, name = workload.novel
    # Seconds of training on the sample give clusters of all sizes, as a real model would have.
    settings = {"pretrain_epochs": 3, "epochs": 1, "documents_per_update": 1, "data.name": corpus}
    config = load_config("fr-litbank", {**settings, "policy.pairs.encoder": "HashedEncoder"})
    data = {"train": load_corpus("sample", "train"), "dev": load_corpus("sample", "dev")[:1]}
    with TemporaryDirectory() as folder:
        run, page = Path(folder, "run"), Path(folder, "page.html")
        train(config, run, data=data)
        inspect = "inspect", "--model", run, "--split", "test", "--html", page, "--data"
        command_seconds(*inspect, "sample")  # compiles
        taken = command_seconds(*inspect, corpus, "--doc", name)
    yield Row(f"`inspect --html` on {name.replace('_', ' ')}, the whole process", taken, "s")
