"""What turns a document's tokens into vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.core.passage import Passage
from clustercoref.document import Document


class Encoder(nn.Module, ABC):
    """Subclass it with `size` and `forward`."""

    size: int  # the length of a token's vector
    is_pretrained: bool = False  # if so, its pass is costly, and runs ahead of all who need it

    @abstractmethod
    def forward(self, document: Document) -> Tensor:
        """One vector per token: [tokens, size]."""

    def read(self, document: Document) -> Passage:
        """The document with this encoder's output, so that a detector and its policy share it."""
        passage = Passage.of(document)
        if self in passage.outputs or type(self).at is not Encoder.at:  # or it needs no full pass
            return passage
        return passage.with_output(self, self(passage))

    def read_many(self, documents: Sequence[Document]) -> list[Passage]:
        """As `read` gives each. Override it where short documents are cheaper together."""
        return [self.read(document) for document in documents]

    def __call__(self, document: Document, *more: Any, **named: Any) -> Tensor:
        handed = None if more or named else Passage.of(document).outputs.get(self)
        vectors: Tensor = super().__call__(document, *more, **named) if handed is None else handed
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
