"""A frozen model's vectors, made alike across languages and told the labelling scheme."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.encoders.pretrained import PretrainedEncoder
from clustercoref.corpora import CORPORA, SCHEMES
from clustercoref.document import Document
from clustercoref.errors import unknown

_CENTRE_TOKENS = 256


class MultilingualEncoder(PretrainedEncoder):
    """A multilingual model, frozen, for networks that are to work in languages they never saw.

    Much of what tells languages apart is one offset that all of a text's vectors share, so each
    text's mean is taken away. A learned scale and shift then say which scheme to follow.

    Args:
        scheme: "ontonotes", "litbank" or "openboek". A named corpus is read in its own.
    """

    chosen_scheme: str | None = None  # by the user, which holds for a named corpus too

    def __init__(
        self,
        name: str = "FacebookAI/xlm-roberta-base",
        revision: str | None = None,
        layers: list[int] | None = None,
        window: int = 512,
        overlap: int = 128,
        scheme: str = "ontonotes",
    ) -> None:
        if scheme not in SCHEMES:
            raise unknown("scheme", scheme, SCHEMES)
        super().__init__(name, revision, layers, window, overlap)
        self.scheme = scheme
        self.schemes = nn.Parameter(torch.zeros(len(SCHEMES), 2, self.size))

    def at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor:
        count = len(document.tokens)
        spread = np.linspace(0, count - 1, min(count, _CENTRE_TOKENS)).astype(np.int64)
        vectors = super().at(document, np.concatenate([offsets, spread]))
        centred = vectors[: len(offsets)] - vectors[len(offsets) :].mean(0)
        own = CORPORA[document.corpus].scheme if document.corpus in CORPORA else None
        scale, shift = self.schemes[SCHEMES.index(self.chosen_scheme or own or self.scheme)]
        return torch.addcmul(shift, centred, 1 + scale)
