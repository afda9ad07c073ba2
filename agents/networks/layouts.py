"""Which pairs of a document's mentions get a vector: all, or a bounded number for each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from clustercoref.agents.core.pieces import Piece
from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.networks.blocks import Layers, over_pairs
from clustercoref.agents.networks.linked_vectors import LinkedVectors, ends_of
from clustercoref.agents.networks.pair_vectors import PairVectors, all_pairs
from clustercoref.agents.networks.pruning import SHIFT, reach
from clustercoref.document import Document, Span
from clustercoref.features.mentions import Ints

ALL_PAIRS_UP_TO = 3000  # mentions
_MOST_KEPT = 2_000_000  # vectors; past that only scores are kept, and a step computes what it needs


class Layout(NamedTuple):
    anaphors: range
    used: Ints  # the mentions that are in any pair, and the anaphors
    keys: Ints | None  # of the pairs, as `reach` gives them; None stands for all

    @classmethod
    def of(
        cls,
        document: Document,
        mentions: tuple[Span, ...],
        encoder: Encoder | None = None,
        all_pairs_up_to: int = ALL_PAIRS_UP_TO,
    ) -> "Layout":
        every = range(len(mentions))
        if len(mentions) <= all_pairs_up_to and not (mentions and isinstance(document, Piece)):
            return cls(every, np.arange(len(every)), None)
        keys = reach(document, mentions, encoder)
        if not isinstance(document, Piece):
            return cls(every, np.arange(len(every)), keys)
        anaphors = document.turn.anaphors
        keys = keys[slice(*keys.searchsorted([anaphors.start << SHIFT, anaphors.stop << SHIFT]))]
        return cls(anaphors, np.union1d(ends_of(keys)[1], np.array(anaphors, np.int64)), keys)

    def vectors(
        self, layers: Layers, alone: Tensor, over: Callable[[Layers, Ints], Tensor] = over_pairs
    ) -> PairVectors:
        """`layers` gives the vectors of pairs, and `alone` has a row for every mention."""
        if self.keys is None:
            return PairVectors(over(layers, all_pairs(len(alone))), alone)
        if len(self.keys) <= _MOST_KEPT or torch.is_grad_enabled():
            table = over(layers, ends_of(self.keys))
        else:
            table = over(lambda i, j: layers(i, j)[:, -1:], ends_of(self.keys))
        return LinkedVectors.of(table, alone, self.keys, self.anaphors, layers)
