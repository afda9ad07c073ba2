"""A learned vector for a document's genre."""

import zlib

from torch import Tensor, nn

from clustercoref.document import Document

_BUCKETS = 1021  # by hash, so that no list of genres is needed
_WIDTH = 16


class GenreVector(nn.Module):
    """It starts at zero, so a genre that training never met adds nothing."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.genres = nn.Embedding(_BUCKETS, _WIDTH)
        self.widen = nn.Linear(_WIDTH, size, bias=False)
        nn.init.zeros_(self.genres.weight)

    def forward(self, document: Document) -> Tensor:
        bucket = zlib.crc32((document.genre or "").encode()) % _BUCKETS
        vector: Tensor = self.widen(self.genres.weight[bucket])
        return vector
