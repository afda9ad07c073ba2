"""`predict` with the bundled `literary` model, on LitBank's texts one after another."""

import json
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from clustercoref.experiments.benchmark.measuring import Row, python, seconds
from clustercoref.experiments.benchmark.scoring import all_documents
from clustercoref.experiments.cli.precision import use_fast_matrices

_WORDS = (5_000, 50_000)


def overhead_and_scaling() -> Iterator[Row]:
    """Each length has a process of its own, whose peak memory includes the model."""
    short, long = (python("-m", __name__, words) for words in _WORDS)
    (short_time, in_encoder), (long_time, _) = (json.loads(run.output) for run in (short, long))
    yield Row("predict, warm / the encoder's passes", short_time, in_encoder, "s", 1.25)
    yield Row("predict, 50,000 / 5,000 words: time", long_time, short_time, "s", 15)
    yield Row("predict, 50,000 / 5,000 words: memory", long.megabytes, short.megabytes, "MB", 15)


def _time_prediction(words: int) -> tuple[float, float]:
    """The seconds of one `predict`, and those of them in the encoder's forward passes."""
    from torch.nn.modules import module
    from transformers import PreTrainedModel

    from clustercoref.agents.encoders.frozen import detokenise
    from clustercoref.experiments.runs.models import load

    book = "\n\n".join(detokenise(document.tokens)[0] for document in all_documents())
    text = "".join(re.findall(r"\S+\s+", book)[:words])
    resolver, marks = load("literary"), []
    use_fast_matrices()
    resolver.predict("This loads the encoder, and warms it up.")

    def mark(called: Any, *_: Any) -> None:
        if isinstance(called, PreTrainedModel):
            marks.append(time.process_time())

    module.register_module_forward_pre_hook(mark)
    module.register_module_forward_hook(mark)
    return seconds(lambda: resolver.predict(text)), sum(marks[1::2]) - sum(marks[::2])


if __name__ == "__main__":
    print(json.dumps(_time_prediction(int(sys.argv[1]))))
