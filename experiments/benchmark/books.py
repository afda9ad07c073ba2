"""A book of LitBank's texts end to end, against its first tenth. Each has a process of its own."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from clustercoref.document import Document, Span
from clustercoref.experiments.benchmark.measuring import Row, python, seconds, with_encoder_seconds
from clustercoref.experiments.benchmark.scaling import joined
from clustercoref.experiments.benchmark.scoring import all_documents
from clustercoref.experiments.cli.precision import use_fast_matrices

_TOKENS, _MENTIONS = 100_000, 15_000


def whole_book() -> Iterator[Row]:
    """`literary-v1` is evaluated with its detector, and `litbank-long` trains for one epoch.

    Training reads what evaluation has cached, so that time in the encoder is added to its own.
    """
    with TemporaryDirectory() as cache:
        for work, most_megabytes in (("evaluate", 4000), ("train", 6000)):
            small, large = (python("-m", __name__, work, parts, cache) for parts in (10, 1))
            (short, short_encoder), (long, long_encoder) = (
                json.loads(process.output) for process in (small, large)
            )
            if work == "evaluate":
                encoder = short_encoder, long_encoder
            totals = long + encoder[1], short + encoder[0]
            yield Row(
                f"{work}, a book: memory / the most", large.megabytes, most_megabytes, "MB", 1
            )
            yield Row(f"{work}, a book / its tenth: time", *totals, "s", 12)
            yield Row(f"{work}, a book: all else / the encoder", long, encoder[1], "s", 0.25)


def _book(parts: int) -> Document:
    documents = all_documents()
    books = (joined(documents[:count]) for count in range(len(documents) // 2, len(documents)))
    book = next(b for b in books if len(b.tokens) >= _TOKENS and len(b.mentions) >= _MENTIONS)
    end = len(book.tokens) // parts
    sentences = [Span(start, min(stop, end)) for start, stop in book.sentences if start < end]
    clusters = [tuple(span for span in spans if span.end <= end) for spans in book.clusters]
    return Document("book", book.tokens[:end], tuple(sentences), tuple(clusters))


def _time(work: str, book: Document) -> tuple[float, float]:
    """The seconds outside the encoder's forward passes, and in them."""
    from clustercoref.experiments import evaluate, load_config, load_policy, train

    # An opening that no other process has cached, so that this one loads the encoder too.
    model, opening = load_policy("literary-v1"), _book(500)
    opening = replace(opening, tokens=(f"{work}{len(book.tokens)}", *opening.tokens[1:]))
    use_fast_matrices()
    evaluate(model, [opening])
    if work == "evaluate":
        total, encoder = with_encoder_seconds(lambda: evaluate(model, [book]))
        return total - encoder, encoder
    config = load_config("litbank-long", {"pretrain_epochs": 0, "epochs": 1})
    with TemporaryDirectory() as folder:
        train(config, Path(folder, "warm-up"), data={"train": [opening], "dev": [opening]})
        data = {"train": [book], "dev": [opening]}
        return seconds(lambda: train(config, Path(folder, "run"), data=data)), 0


if __name__ == "__main__":
    os.environ["CLUSTERCOREF_CACHE"] = sys.argv[3]
    print(json.dumps(_time(sys.argv[1], _book(int(sys.argv[2])))))
