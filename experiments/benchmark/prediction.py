"""`predict` with the bundled `literary-v1` model, on LitBank's texts one after another."""

import re
from collections.abc import Iterator

from clustercoref.agents.encoders.spacing import detokenise
from clustercoref.experiments.benchmark.measuring import Row, with_encoder_seconds
from clustercoref.experiments.benchmark.scoring import all_documents
from clustercoref.experiments.cli.precision import use_fast_matrices
from clustercoref.experiments.runs.models import load

_WORDS = 5_000


def overhead() -> Iterator[Row]:
    import torch

    book = "\n\n".join(detokenise(document.tokens)[0] for document in all_documents())
    text, resolver = "".join(re.findall(r"\S+\s+", book)[:_WORDS]), load("literary-v1")
    torch.set_num_threads(1)
    use_fast_matrices()
    resolver.predict("She loads the encoder, and he warms it up for her.")
    times = with_encoder_seconds(lambda: resolver.predict(text))
    yield Row("predict, warm / the encoder's passes", *times, "s", 1.25)
