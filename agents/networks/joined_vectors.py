"""Several documents' vectors, for offers that are about all of them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from clustercoref.agents.networks.linked_vectors import CEILINGS, LinkedVectors
from clustercoref.agents.networks.pair_vectors import PairVectors, tensor_like
from clustercoref.agents.networks.pooling import Pooling
from clustercoref.agents.networks.pruning import SHIFT
from clustercoref.envs import Offers
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats


def joined(parts: Sequence[PairVectors]) -> PairVectors:
    whole: _EndToEnd | _LinksEndToEnd | _SideBySide
    alone = torch.cat([part.alone for part in parts])
    sizes = np.array([(len(part.alone), len(part.pairs)) for part in parts])
    starts = (sizes.cumsum(0) - sizes).T
    linked = [part for part in parts if isinstance(part, LinkedVectors)]
    if 0 < len(linked) < len(parts) or len({part.pairs.shape[1] for part in parts}) > 1:
        whole = _SideBySide(alone[:0], alone)
        whole.parts = parts
    elif linked:
        whole = _LinksEndToEnd(torch.cat([part.pairs for part in parts]), alone)
        whole.take_links(linked, starts[0])
    else:
        whole = _EndToEnd(torch.cat([part.pairs for part in parts]), alone)
    whole.starts = starts[..., None]
    return whole


class _Several:
    starts: Ints  # [2, documents, 1]

    def _starts(self, offers: Offers) -> tuple[Ints, Ints]:
        mentions, pairs = self.starts[:, offers.documents]
        return mentions, pairs


class _EndToEnd(_Several, PairVectors):
    """All pairs of one document after all those of another."""


class _LinksEndToEnd(_Several, LinkedVectors):
    """Its keys count anaphors through all documents, and antecedents within their own."""

    def take_links(self, parts: Sequence[LinkedVectors], firsts: Ints) -> None:
        def layers(anaphors: Ints, antecedents: Ints) -> Tensor:
            def ask(d: int, own: Ints) -> Tensor:
                return parts[d]._layers(anaphors[own] - firsts[d], antecedents[own])

            return _by_document(firsts.searchsorted(anaphors, "right") - 1, ask)

        keys = [part._keys + (first << SHIFT) for part, first in zip(parts, firsts, strict=True)]
        self._keys, self._layers = np.concatenate(keys), layers


class _SideBySide(_Several, PairVectors):
    """Where the documents are laid out in different ways, each answers for its own rows."""

    parts: Sequence[PairVectors]

    def linked(self, offers: Offers) -> Tensor:
        return _by_document(offers.documents, lambda d, own: self.parts[d].linked(offers[own]))

    def pooled(self, offers: Offers, pooling: Pooling) -> Tensor:
        return _by_document(
            offers.documents, lambda d, own: self.parts[d].pooled(offers[own], pooling)
        )

    def cluster_features(self, offers: Offers) -> Floats:
        ceilings = np.full((len(self.parts), 1, len(CEILINGS)), np.inf, np.float32)
        ceilings[[isinstance(part, LinkedVectors) for part in self.parts]] = CEILINGS
        capped: Floats = np.minimum(offers.cluster_features, ceilings[offers.documents])
        return capped


def _by_document(documents: Ints, ask: Callable[[int, Ints], Tensor]) -> Tensor:
    """`ask(document, rows)` for each document, put back in the order of the rows."""
    rows = {d: np.flatnonzero(documents == d) for d in set(documents.tolist())}
    answers = torch.cat([ask(d, own) for d, own in rows.items()])
    places = np.concatenate(list(rows.values())).argsort()
    return answers.index_select(0, tensor_like(answers, places))
