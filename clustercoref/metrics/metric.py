"""What a metric is: tallies over the table's columns, and a score made from them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from clustercoref.metrics.table import Column, Key

Tally = tuple[float, ...]


class Score(NamedTuple):
    """One metric's recall, precision and F1, as fractions from 0 to 1."""

    recall: float
    precision: float
    f1: float

    @classmethod
    def of(cls, found: float, in_key: float, right: float, in_response: float) -> "Score":
        """A zero denominator gives 0."""
        recall = found / in_key if in_key else 0.0
        precision = right / in_response if in_response else 0.0
        total = recall + precision
        return cls(recall, precision, 2 * recall * precision / total if total > 0 else 0.0)


class Metric(ABC):
    """One definition gives the score of a corpus and the change that a merge makes.

    `additive_over` says how much of the table must be tallied again after a merge. It promises
    that the whole table's tally is the sum of the tallies of its "clusters", or of its connected
    "parts". The default, "documents", promises nothing: it is always right, and slowest.
    """

    additive_over: Literal["clusters", "parts", "documents"] = "documents"

    @abstractmethod
    def tally(self, columns: Sequence[Column], key: Key) -> Tally:
        """The numbers that depend on the clusters."""

    def counts(self, tally: Tally, key: Key) -> Tally:
        """A whole document's counts, which a corpus sums.

        Unless `score` is overridden, they are the numerator and denominator of recall, then those
        of precision.
        """
        return tally

    def score(self, counts: Tally) -> Score:
        return Score.of(*counts)
