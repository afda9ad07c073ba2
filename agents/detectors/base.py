"""The interface of every mention detector."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from clustercoref.agents.core.passage import Passage
from clustercoref.document import Document

if TYPE_CHECKING:
    from clustercoref.agents.core.policy import BatchPolicy


class MentionDetector(ABC):
    """Subclass it with `find`. A trainable one is also an `nn.Module` with `loss(document)`."""

    reads_syntax: bool = True  # if not, its policy too is shown no tags, parses or dependencies

    @abstractmethod
    def find(self, document: Document) -> Iterable[tuple[int, int]]:
        """Half-open token spans, in any order. The document has no clusters."""

    def build(self, policy: "BatchPolicy") -> None:
        """Called once, with the policy that will get the mentions."""
        return

    def read(self, document: Document) -> Passage:
        """The document with any costly output that `find`, the policy and the losses all need."""
        return Passage.of(document)

    def __call__(self, document: Document) -> Iterable[tuple[int, int]]:
        return self.find(document)
