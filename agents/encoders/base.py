"""What turns a document's tokens into vectors."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.encoders.uses import once
from clustercoref.document import Document


class Encoder(nn.Module, ABC):
    """Subclass it with `size` and `forward`."""

    size: int  # the length of a token's vector
    on_disk: bool = True  # whether it may store what it computes; not for a user's own text

    @abstractmethod
    def forward(self, document: Document) -> Tensor:
        """One vector per token: [tokens, size]."""

    def __call__(self, document: Document, *more: Any, **named: Any) -> Tensor:
        """A detector and its policy get one and the same pass."""
        run = partial(super().__call__, document, *more, **named)
        vectors: Tensor = run() if more or named else once((id(self), self.training), document, run)
        return vectors

    def for_detector(self) -> "Encoder":
        """What a detector reads, where this is its policy's encoder."""
        return self

    def at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor:
        """The vectors of some tokens. Override it where that is cheaper than all of them."""
        vectors: Tensor = self(document)
        return vectors.index_select(0, torch.as_tensor(offsets, device=vectors.device))

    def fixed_at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor | None:
        """Vectors that training does not change, if it has any. They find a book's far links."""
        return None

    def precompute(self, document: Document) -> None:
        """Do any slow work whose result can be stored. A run calls it once per document."""
