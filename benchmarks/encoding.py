"""The encoder of `litbank-gold` on LitBank, past the cache."""

from collections.abc import Callable, Iterator
from typing import Any

import torch

from benchmarks.measuring import seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload, joined
from clustercoref import Document
from clustercoref.experiments import load_config
from clustercoref.experiments.config.classes import build

_TEXTS = 3


def measure(workload: Workload) -> Iterator[Row]:
    yield Row("encoding a text of LitBank", seconds(encoding(workload)) / _TEXTS, "s")


def encoding(workload: Workload) -> Callable[[], object]:
    """The work, once it is warm."""
    policy: Any = build(load_config("litbank-gold", workload.settings).policy).eval()
    encode = torch.no_grad()(policy.pairs.encoder)
    # One more word makes each a text that the cache does not hold.
    texts = [joined([d, Document("end", ("End",))]) for d in workload.documents("dev")[:_TEXTS]]
    texts = [text.without_clusters() for text in texts]
    encode(Document("warm-up", texts[0].tokens[:10]))
    return lambda: [encode(text) for text in texts]
