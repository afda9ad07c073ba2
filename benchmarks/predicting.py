"""`predict` with the default model."""

from collections.abc import Iterator
from functools import partial

from benchmarks.measuring import command_seconds, seconds, with_encoder_seconds
from benchmarks.tables import Row
from benchmarks.workload import Workload
from clustercoref import load

_SENTENCE = "She loads the encoder, and he warms it up for her."


def measure(workload: Workload) -> Iterator[Row]:
    yield warm(workload, workload.text_tokens)
    yield _short_texts(workload)
    command = "predict", "--model", workload.resolver, "-"
    cold = min(command_seconds(*command, text=_SENTENCE) for _ in range(2))
    yield Row("`predict` on a sentence, the whole process", cold, "s")


def warm(workload: Workload, tokens: int) -> Row:
    resolver = load(workload.resolver)
    resolver.predict(_SENTENCE)
    total, encoder = with_encoder_seconds(partial(resolver.predict, workload.text(tokens)))
    return Row(f"`predict` on {tokens:,} tokens, once loaded", total, "s", "its encoder", encoder)


def _short_texts(workload: Workload) -> Row:
    resolver, texts = load(workload.resolver), workload.short_texts()
    resolver.predict(_SENTENCE)
    taken = seconds(partial(resolver.predict, texts))
    return Row(f"`predict` on a list of {len(texts)} texts of one to three sentences", taken, "s")
