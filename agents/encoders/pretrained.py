"""A learned mix of a frozen model's layers, whose output is cached on disk."""

import hashlib
import json
from contextlib import suppress
from copy import deepcopy
from functools import partial
from tokenize import TokenError
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.frozen import FrozenModel
from clustercoref.agents.encoders.uses import once
from clustercoref.document import Document
from clustercoref.errors import InputError, warn
from clustercoref.files import cache_folder, replacing

_CACHE_VERSION = 1  # raise it whenever the same settings come to give other vectors
_CALIBRATION_TOKENS = 10_000


class PretrainedEncoder(Encoder):
    """Any Hugging Face model, frozen. Only the mix of its layers is trained.

    Args:
        name: The model's name on the Hugging Face hub, or a local folder.
        revision: A commit, branch or tag. A run saves the commit that it resolved to.
        layers: The hidden layers to mix; 0 is the embeddings. By default, five from the upper
            two thirds.
        window: Word pieces per forward pass, or the model's own limit if that is lower.
        overlap: Word pieces that neighbouring windows share.
    """

    def __init__(
        self,
        name: str = "FacebookAI/roberta-base",
        revision: str | None = None,
        layers: list[int] | None = None,
        window: int = 512,
        overlap: int = 128,
    ) -> None:
        super().__init__()
        self._model = FrozenModel(name, revision)
        depth = self._model.config.num_hidden_layers
        self._layers = layers or sorted({round(depth * sixths / 6) for sixths in range(2, 7)})
        if not all(0 <= layer <= depth for layer in self._layers):
            raise InputError(f"{name} has layers 0 to {depth}, not {self._layers}")
        if not 0 <= overlap < window:
            raise InputError(f"the overlap must be from 0 to less than the window of {window}")
        self._window, self._overlap = window, overlap
        self.size = self._model.config.hidden_size
        self.mix = nn.Parameter(torch.zeros(len(self._layers)))
        self.standardise = _Standardise(len(self._layers), self.size)
        self.pinned_arguments = {"revision": self._model.revision}

    def forward(self, document: Document) -> Tensor:
        return self.at(document, np.arange(len(document.tokens)))

    def at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor:
        what = (id(self._model), *self._layers, self._window, self._overlap)
        cached = once(what, document, partial(self._cached, document)).take(offsets, axis=1)
        layers = torch.from_numpy(cached).to(self.mix.device).float()  # [layers, tokens, size]
        mixed: Tensor = self.standardise(layers).flatten(1).T @ self.mix.softmax(0)
        return mixed.view(-1, self.size)

    def for_detector(self) -> "PretrainedEncoder":
        """It shares the model and its output, and learns its own mix of the layers."""
        return deepcopy(self)

    def precompute(self, document: Document) -> None:
        self._cached(document)

    def _cached(self, document: Document) -> NDArray[np.float16]:
        """[layers, tokens, size], mapped from disk."""
        settings = (tuple(self._layers), self._window, self._overlap)
        if not self.on_disk:
            return _encoded(self._model, document.tokens, *settings, self.mix.device)
        key = (_CACHE_VERSION, self._model.name, self._model.revision, settings)
        digest = hashlib.sha256(json.dumps([key, document.fingerprint]).encode()).hexdigest()
        path = cache_folder() / "encoded" / f"{digest}.npy"
        if path.exists():
            with suppress(ValueError, EOFError, TokenError):  # the last is from a broken header
                stored = np.asarray(np.load(path, mmap_mode="c"))
                if stored.shape == (len(self._layers), len(document.tokens), self.size):
                    return stored
            warn(f"{path} is damaged; encoding {document.id!r} again")
            path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Parallel runs wait for each other here instead of doing the same work.
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                encoded = _encoded(self._model, document.tokens, *settings, self.mix.device)
                with replacing(path) as unfinished:
                    np.save(unfinished, encoded)
        return np.asarray(np.load(path, mmap_mode="c"))


def _encoded(model: FrozenModel, *arguments: Any) -> NDArray[np.float16]:
    vectors = model.encode(*arguments)
    # The norm makes any model fit float16.
    return nn.functional.layer_norm(vectors, vectors.shape[-1:]).half().numpy()


class _Standardise(nn.Module):
    """Scales each dimension by its mean and spread over the first tokens seen in training.

    A few of a transformer's dimensions are huge and nearly constant, and would drown the rest.
    """

    count: Tensor
    mean: Tensor
    square: Tensor

    def __init__(self, layers: int, size: int) -> None:
        super().__init__()
        self.register_buffer("count", torch.tensor(0))
        self.register_buffer("mean", torch.zeros(layers, 1, size))
        self.register_buffer("square", torch.ones(layers, 1, size))

    def forward(self, layers: Tensor) -> Tensor:
        if self.training and self.count < _CALIBRATION_TOKENS:
            self.count += layers.shape[1]
            share = layers.shape[1] / self.count
            self.mean.lerp_(layers.mean(1, keepdim=True), share)
            self.square.lerp_(layers.square().mean(1, keepdim=True), share)
        return (layers - self.mean).mul_((self.square - self.mean.square() + 0.01).rsqrt())
