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
    settings = {"policy.pairs.encoder": "HashedEncoder", "pretrain_epochs": 1, "epochs": 1}
    # So little training may leave it always passing, and heat maps of single mentions are cheap.
    config = load_config("fr-litbank", {**settings, "data.name": corpus, "policy.pass_bias": -20})
    first, second, *_ = load_corpus("sample", "train")
    with TemporaryDirectory() as folder:
        run, page = Path(folder, "run"), Path(folder, "page.html")
        train(config, run, data={"train": [first], "dev": [second]})
        inspect = "inspect", "--model", run, "--split", "test", "--html", page, "--data"
        command_seconds(*inspect, "sample")  # compiles
        taken = command_seconds(*inspect, corpus, "--doc", name)
    yield Row(f"`inspect --html` on {name.replace('_', ' ')}, the whole process", taken, "s")
