"""Scored pairs of mentions, which order and prune the merges on offer."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustercoref.document import Document, Span
from clustercoref.envs.core.checks import whole_numbers
from clustercoref.errors import LOWER_RATE, InputError
from clustercoref.features.flags import compatible
from clustercoref.features.mentions import PRONOUN, mention_traits

_NEAREST = 64  # the mentions just before an anaphor, which the default always links to it
_MATCHES = 8  # and the latest ones that share its words or head, however far back


class Link(NamedTuple):
    """A scored pair of mentions, each an index into the document's mentions."""

    anaphor: int
    antecedent: int
    score: float


class Links:
    """Many links, held as arrays. Each anaphor's are sorted, best first and then nearest first."""

    def __init__(self, anaphors: ArrayLike, antecedents: ArrayLike, scores: ArrayLike) -> None:
        i = whole_numbers("the links' anaphors", anaphors)
        j = whole_numbers("the links' antecedents", antecedents)
        try:
            values = np.asarray(scores, dtype=np.float64).copy()
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"the links' scores must be numbers: {error}") from error
        if not i.shape == j.shape == values.shape:
            raise InputError(
                "each link needs an anaphor, an antecedent and a score, and their shapes are "
                f"{i.shape}, {j.shape} and {values.shape}"
            )
        if np.isnan(values).any():
            raise InputError(f"a link's score is NaN; {LOWER_RATE}")
        if not _in_order(i, j, values):  # sorting costs ten times as much as checking
            order = np.lexsort((np.abs(i - j), -values, i))
            i, j, values = i[order], j[order], values[order]
        self.anaphors, self.antecedents, self.scores = i, j, values

    @classmethod
    def of(cls, links: Iterable[tuple[int, int, float]]) -> "Links":
        """From (anaphor, antecedent, score) triples, or from `Links`, which are checked again."""
        if isinstance(links, Links):
            return cls(links.anaphors, links.antecedents, links.scores)
        try:
            rows = np.array([(i, j, score) for i, j, score in links], dtype=np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"links must be (anaphor, antecedent, score): {error}") from error
        return cls(*rows.reshape(-1, 3).T)

    def __iter__(self) -> Iterator[Link]:
        return map(Link, self.anaphors.tolist(), self.antecedents.tolist(), self.scores.tolist())

    def check(self, mentions: int) -> None:
        ends = np.concatenate([self.anaphors, self.antecedents])
        if ((ends < 0) | (ends >= mentions)).any():
            raise InputError(f"a link points outside the {mentions} mentions")


def _in_order(i: NDArray[np.int64], j: NDArray[np.int64], scores: NDArray[np.float64]) -> bool:
    tied = (scores[1:] == scores[:-1]) & (np.diff(np.abs(i - j)) >= 0)
    within = (i[1:] == i[:-1]) & ((scores[1:] < scores[:-1]) | tied)
    return bool((within | (i[1:] > i[:-1])).all())


@lru_cache(maxsize=128)
def default_links(document: Document, mentions: tuple[Span, ...]) -> Links:
    """Same words, then same head, then nearness among mentions that agree."""
    traits = mention_traits(document, mentions)
    latest: defaultdict[tuple[int, int], deque[int]] = defaultdict(lambda: deque(maxlen=_MATCHES))
    anaphors: list[int] = []
    antecedents: list[int] = []
    keys = zip(traits.text_id.tolist(), traits.head_id.tolist(), strict=True)
    for mention, ids in enumerate(keys):
        earlier = set(range(max(mention - _NEAREST, 0), mention))
        for key in enumerate(ids):
            earlier.update(latest[key])
            latest[key].append(mention)
        anaphors += [mention] * len(earlier)
        antecedents += earlier

    i, j = np.array(anaphors, dtype=np.int64), np.array(antecedents, dtype=np.int64)
    same_words = traits.text_id[i] == traits.text_id[j]
    same_head = traits.head_id[i] == traits.head_id[j]
    agrees = (traits.kind[i] == PRONOUN) & compatible(traits, i, j)
    return Links(i, j, 2 * same_words + same_head + (1 + agrees) / (2 + np.log(i - j)))
