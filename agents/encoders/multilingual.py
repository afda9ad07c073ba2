"""A frozen model's vectors, marked with the scheme of labelling that the networks are to follow."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.encoders.cache import Layers
from clustercoref.agents.encoders.pretrained import PretrainedEncoder
from clustercoref.corpora import CORPORA, SCHEMES
from clustercoref.document import Document
from clustercoref.errors import unknown
from clustercoref.features.chinese import is_chinese

# Schemes differ most in what is a mention. So a detector's mark must stand out more than a language
# does, or it takes that for the scheme. A pair network's is faint, so that all schemes teach it.
_FOR_PAIRS, _FOR_DETECTOR = 0.2, 0.6


class MultilingualEncoder(PretrainedEncoder):
    """A frozen model, for training on corpora of several languages and schemes at once.

    Each scheme has a fixed random mark, which is added to every token's vector.

    Args:
        scheme: "ontonotes", "litbank" or "openboek". A named corpus is read in its own, once
            training has met that.
    """

    chosen_scheme: str | None = None  # by the user, which holds for a named corpus too
    marks: Tensor  # [schemes, size]
    learned: Tensor  # [schemes]

    def __init__(
        self,
        name: str = "FacebookAI/xlm-roberta-base",
        revision: str | None = None,
        layers: list[int] | None = None,
        window: int = 512,
        overlap: int = 128,
        int8: bool = False,
        scheme: str = "ontonotes",
    ) -> None:
        if scheme not in SCHEMES:
            raise unknown("scheme", scheme, SCHEMES)
        super().__init__(name, revision, layers, window, overlap, int8=int8)
        self.scheme = scheme
        self.register_buffer("marks", _FOR_PAIRS * torch.randn(len(SCHEMES), self.size))
        self.register_buffer("learned", torch.zeros(len(SCHEMES), dtype=torch.bool))

    @property
    def schemes(self) -> list[str]:
        """Those that it was trained on."""
        return [scheme for scheme, met in zip(SCHEMES, self.learned.tolist(), strict=True) if met]

    def read_many(self, documents: Sequence[Document]) -> list[Passage]:
        passages = [*map(Passage.of, documents)]
        read = super().read_many([p if self._model in p.outputs else _spaced(p) for p in passages])
        return [
            own.with_output(self._model, spaced.outputs[self._model])
            for own, spaced in zip(passages, read, strict=True)
        ]

    def at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor:
        return super().at(document, offsets) + self.marks[self._scheme_of(document)]

    def for_detector(self) -> "MultilingualEncoder":
        copy = deepcopy(self)
        copy.marks *= _FOR_DETECTOR / _FOR_PAIRS
        return copy

    def _whole(self, passage: Passage) -> Layers:
        return super()._whole(_spaced(passage))

    def _scheme_of(self, document: Document) -> int:
        own = CORPORA[document.corpus].scheme if document.corpus in CORPORA else None
        wanted = self.chosen_scheme or own or self.scheme
        if self.training:
            self.learned[SCHEMES.index(wanted)] = True
        known = self.schemes or [wanted]
        return SCHEMES.index(next(s for s in (wanted, self.scheme, *known) if s in known))


def _spaced(passage: Passage) -> Passage:
    """Without spaces, two Chinese tokens can share a word piece, and so could not be told apart."""
    if not is_chinese(passage.tokens):
        return passage
    return replace(passage, tokens=tuple(f" {token.lstrip()}" for token in passage.tokens))
