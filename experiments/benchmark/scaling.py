"""One LitBank document, against ten copies of it as one text.

Each copy has its own gold entities, and string match's clusters run through all of them.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clustercoref.agents import StringMatch, play, resolve
from clustercoref.corpora import load_corpus
from clustercoref.document import Document, Span
from clustercoref.envs import ClusterMergeBatchEnv, ClusterMergeEnv
from clustercoref.envs.core.links import default_links
from clustercoref.experiments.benchmark.measuring import Row, Work, best_of_three, peak_megabytes
from clustercoref.features.mentions import mention_traits
from clustercoref.metrics import score_documents
from clustercoref.metrics.definitions import TITLES

_GAMES = 32


def ten_times_the_mentions() -> Iterator[Row]:
    small = load_corpus("litbank", "dev")[0]
    sizes = (joined([small] * 10), small)
    scoring = [partial(score_documents, [d], [resolve(StringMatch(), d)]) for d in sizes]
    plays = [(d, [step.action for step in play(StringMatch(), d).steps]) for d in sizes]
    yield _time("scoring", *scoring)
    yield _memory("scoring", *scoring)
    yield _memory("an episode", *(partial(_episode, *played, "b3") for played in plays))
    for metric, title in TITLES.items():
        yield _time(f"an episode, {title}", *(partial(_episode, *p, metric) for p in plays))
        yield _time(f"{_GAMES} episodes, {title}", *(partial(_batch, *p, metric) for p in plays))


def joined(documents: Sequence[Document]) -> Document:
    tokens: list[str] = []
    sentences: list[Span] = []
    clusters: list[tuple[Span, ...]] = []

    def shifted(spans: Sequence[Span]) -> tuple[Span, ...]:
        return tuple(Span(start + len(tokens), end + len(tokens)) for start, end in spans)

    for document in documents:
        sentences += shifted(document.sentences)
        clusters += map(shifted, document.clusters)
        tokens += document.tokens
    return Document("book", tuple(tokens), tuple(sentences), tuple(clusters))


def _time(name: str, large: Work, small: Work) -> Row:
    times = 1000 * best_of_three(large), 1000 * best_of_three(small)
    return Row(f"{name}, 10x the mentions: time", *times, "ms", 15)


def _memory(name: str, large: Work, small: Work) -> Row:
    return Row(
        f"{name}, 10x the mentions: memory", peak_megabytes(large), peak_megabytes(small), "MB", 15
    )


def _episode(document: Document, actions: Sequence[int], metric: str) -> None:
    """With observations, and with nothing remembered from the last run."""
    mention_traits.cache_clear()
    default_links.cache_clear()
    env = ClusterMergeEnv([document], reward=metric)
    for action in actions:
        env.step(action)


def _batch(document: Document, actions: Sequence[int], metric: str) -> None:
    """Here Python's share of a step is small, so it cannot hide how the core grows."""
    games = ClusterMergeBatchEnv(_GAMES, [document], reward=metric)
    for action in actions:
        games.step(np.full(_GAMES, action))
