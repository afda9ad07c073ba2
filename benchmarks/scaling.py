"""Ten copies of a document as one text, against one copy.

Each copy has its own gold entities, and string match's clusters run through all of them.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np

from benchmarks.measuring import Work, allocated_megabytes, best_of_three
from benchmarks.tables import Row
from benchmarks.workload import Workload, joined
from clustercoref import Document, parse_brackets
from clustercoref.agents import StringMatch, play, resolve
from clustercoref.envs import ClusterMergeBatchEnv, ClusterMergeEnv
from clustercoref.metrics import score_documents

_GAMES = 32
_NUMBERS = count()


def measure(workload: Workload) -> Iterator[Row]:
    document = workload.documents("dev")[0]
    large, small = _works(joined([document] * 10)), _works(joined([document]))
    for work in large:
        ten, one = (1000 * best_of_three(works[work]) for works in (large, small))
        yield Row(f"{work}: time", ten, "ms", "one copy", one)
    for work in ("scoring", "an episode, B³"):
        ten, one = (allocated_megabytes(works[work]) for works in (large, small))
        yield Row(f"{work}: memory", ten, "MB", "one copy", one)


def _works(document: Document) -> dict[str, Work]:
    actions = [step.action for step in play(StringMatch(), document).steps]
    return {
        "scoring": partial(score_documents, [document], [resolve(StringMatch(), document)]),
        "an episode, B³": partial(_episode, document, actions, "b3"),
        "an episode, CoNLL": partial(_episode, document, actions, "conll"),
        f"{_GAMES} episodes, B³": partial(_batch, document, actions, "b3"),
        f"{_GAMES} episodes, CoNLL": partial(_batch, document, actions, "conll"),
    }


def _episode(document: Document, actions: Sequence[int], reward: str) -> None:
    """A last sentence of its own keeps the text's features from being remembered."""
    env = ClusterMergeEnv(
        [joined([document, parse_brackets(f"{next(_NUMBERS)} .")])], reward=reward
    )
    env.reset(seed=0)
    for action in actions:
        env.step(action)


def _batch(document: Document, actions: Sequence[int], reward: str) -> None:
    """Here Python's share of a step is small, so it cannot hide how the core grows."""
    games = ClusterMergeBatchEnv(_GAMES, [document], reward=reward)
    games.reset(seed=0)
    for action in actions:
        games.step(np.full(_GAMES, action))
