"""One fixed vector per word, whatever its context."""

import torch
from torch import Tensor, nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.transformer import Transformer
from clustercoref.document import Document


class StaticEncoder(Encoder):
    """A Hugging Face model's input embeddings, frozen. A word is the mean of its pieces.

    Args:
        name: The model's name on the Hugging Face hub, or a local folder.
        revision: A commit, branch or tag. A run saves the commit that it resolved to, or a
            digest of the folder's files, which must then stay as they are.
    """

    scale: Tensor

    def __init__(self, name: str = "FacebookAI/roberta-base", revision: str | None = None) -> None:
        super().__init__()
        self._model = Transformer(name, revision)
        config = self._model.config
        self.size = getattr(config, "embedding_size", None) or config.hidden_size
        self.register_buffer("scale", torch.ones(self.size), persistent=False)  # knows the device
        self.pinned_arguments = {"revision": self._model.revision}

    def extra_repr(self) -> str:
        return f"{self._model.name}, {self._model.revision}"

    def forward(self, document: Document) -> Tensor:
        words = {word: i for i, word in enumerate(dict.fromkeys(document.tokens))}
        vectors = self._model.embed(list(words)).to(self.scale.device)
        vectors = nn.functional.layer_norm(vectors, [self.size], self.scale)
        return vectors[[words[token] for token in document.tokens]]
