"""Which documents an epoch trains on, and in what order."""

from collections.abc import Sequence

import numpy as np

from clustercoref.document import Document


def draw_epoch(
    corpora: Sequence[Sequence[Document]],
    weights: Sequence[float] | None,
    random: np.random.Generator,
) -> list[Document]:
    """A weight of 2.5 takes each document of its corpus twice, and a random half once more."""
    drawn: list[Document] = []
    for corpus, weight in zip(corpora, weights or [1] * len(corpora), strict=True):
        documents = [document for document in corpus if len(document.mentions) > 1]
        rounds, rest = divmod(max(1, round(weight * len(documents))), len(documents))
        drawn += documents * rounds
        if rest:
            drawn += [documents[i] for i in random.choice(len(documents), rest, replace=False)]
    return [drawn[i] for i in random.permutation(len(drawn))]
