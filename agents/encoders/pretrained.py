"""A learned mix of a frozen model's layers, whose output is cached on disk."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.precision import small_products
from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.cache import Layers, cache_file, cached_layers, uncached_layers
from clustercoref.agents.encoders.mixing import mixed
from clustercoref.agents.encoders.spacing import line_breaks
from clustercoref.agents.encoders.threads import side_by_side
from clustercoref.agents.encoders.transformer import EncoderSettings, Transformer
from clustercoref.agents.encoders.windows import Windowed, equal_batches
from clustercoref.agents.networks.segments import suits_kernels
from clustercoref.document import Document
from clustercoref.errors import InputError

_CALIBRATION_TOKENS = 10_000


class ModelOutput(NamedTuple):
    """The chosen layers, each [layers, tokens, size]. A token that is in `fresh` is read there."""

    whole: Layers | None  # without gradients; a book need not fit in memory
    fresh: Tensor | None = None  # with gradients, for some tokens in a row
    start: int = 0  # the first of those

    def at(self, offsets: NDArray[np.int64], device: torch.device) -> Tensor:
        if self.whole is None:
            assert self.fresh is not None
            return self.fresh.index_select(1, torch.as_tensor(offsets, device=device))
        vectors = torch.from_numpy(self.whole.take(offsets, axis=1)).to(device).float()
        if self.fresh is None:
            return vectors
        places = torch.as_tensor(offsets - self.start, device=device)
        inside = ((places >= 0) & (places < self.fresh.shape[1])).nonzero()[:, 0]
        return vectors.index_copy(1, inside, self.fresh.index_select(1, places[inside]))


class PretrainedEncoder(Encoder):
    """Any Hugging Face model, frozen. Only the mix of its layers is trained.

    Args:
        name: The model's name on the Hugging Face hub, or a local folder.
        revision: A commit, branch or tag. A run saves the commit that it resolved to, or a
            digest of the folder's files, which must then stay as they are.
        layers: The hidden layers to mix; 0 is the embeddings. By default, five from the upper
            two thirds.
        window: Word pieces per forward pass, or the model's own limit if that is lower.
        overlap: Word pieces that neighbouring windows share.
        line_breaks: Whether the model is shown a line break after a sentence that ends in a word,
            and the name of each new speaker.
        mixed_precision: Whether the model computes in bfloat16 where that is safe.
        int8: Whether a CPU multiplies by the weights in 8-bit integers, which is faster.
    """

    is_pretrained = True
    _weights_digest = ""  # of the model's weights, where they are not just those of its files

    def __init__(
        self,
        name: str = "FacebookAI/roberta-base",
        revision: str | None = None,
        layers: list[int] | None = None,
        window: int = 512,
        overlap: int = 128,
        line_breaks: bool = False,
        mixed_precision: bool = False,
        int8: bool = False,
    ) -> None:
        super().__init__()
        if int8 and mixed_precision:
            raise InputError("int8 and mixed_precision exclude each other")
        top = max(layers) if layers and self._is_frozen() else None  # tuning drops its own
        self._model, self._int8 = Transformer(name, revision, int8, top), int8
        depth = self._model.config.num_hidden_layers
        layers = layers or sorted({round(depth * sixths / 6) for sixths in range(2, 7)})
        if not all(0 <= layer <= depth for layer in layers):
            raise InputError(f"{name} has layers 0 to {depth}, not {layers}")
        if not 0 <= overlap < window:
            raise InputError(f"the overlap must be from 0 to less than the window of {window}")
        self._how = EncoderSettings(tuple(layers), window, overlap, line_breaks, mixed_precision)
        self.size = self._model.config.hidden_size
        self.mix = nn.Parameter(torch.zeros(len(layers)))
        self.standardise = _Standardise(len(layers), self.size)
        self.pinned_arguments = {"revision": self._model.revision}

    def extra_repr(self) -> str:
        return f"{self._model.name}, {self._model.revision}, {self._how}" + ", int8" * self._int8

    def read(self, document: Document) -> Passage:
        passage = Passage.of(document)
        if self._model in passage.outputs:
            return passage
        return passage.with_output(self._model, self._run(passage))

    def read_many(self, documents: Sequence[Document]) -> list[Passage]:
        """Texts of one window and of the same length share a pass, so that none is padded."""
        passages = [*map(Passage.of, documents)]
        texts = {
            i: self._model.cut(passage, self._how)
            for i, passage in enumerate(passages)
            if len(passage.tokens) < self._how.window and self._may_share_a_pass(passage)
        }
        device = self.mix.device
        batches = list(equal_batches(texts, device))
        ids = (torch.tensor([texts[i].ids[0] for i in batch], device=device) for batch in batches)
        with small_products(self._runs_in_int8):  # the large ones are in int8
            for batch, states in zip(batches, self._passes(ids, False), strict=True):
                for i, own in zip(batch, states.split(1, dim=1), strict=True):
                    whole = torch.cat([*self._tokens(texts[i], [own])], dim=1).half().cpu().numpy()
                    passages[i] = passages[i].with_output(self._model, ModelOutput(whole))
        return super().read_many(passages)

    def forward(self, document: Document) -> Tensor:
        return self.at(document, np.arange(len(document.tokens)))

    def at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor:
        output: ModelOutput = self.read(document).outputs[self._model]
        scaling, shares = self.standardise, self.mix.softmax(0)
        whole = output.whole if output.fresh is None else None
        if whole is not None and suits_kernels(shares) and not scaling.is_calibrating:
            return mixed(whole, offsets, scaling.mean, scaling.scale * shares[:, None, None])
        layers: Tensor = scaling(output.at(offsets, self.mix.device))
        return (layers.flatten(1).T @ shares).view(-1, self.size)

    def fixed_at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor | None:
        return self._layer_at(document, len(self.mix) // 2, offsets)

    def for_detector(self) -> "PretrainedEncoder":
        """It shares the model and its output, and learns its own mix of the layers."""
        return deepcopy(self)

    def precompute(self, document: Document) -> None:
        if (passage := Passage.of(document)).may_be_cached:
            self._whole(passage)

    def _may_share_a_pass(self, passage: Passage) -> bool:
        is_new = self._model not in passage.outputs and not passage.may_be_cached
        return is_new and passage.is_whole and not torch.is_grad_enabled()

    def _run(self, passage: Passage) -> ModelOutput:
        known: ModelOutput | None = passage.piece.book.get(self._model)
        return known or ModelOutput(self._whole(passage))

    def _layer_at(self, document: Document, layer: int, offsets: NDArray[np.int64]) -> Tensor:
        output: ModelOutput = self.read(document).outputs[self._model]
        if output.whole is not None:
            return torch.from_numpy(output.whole[layer, offsets])
        return output.at(offsets, self.mix.device)[layer].detach().half().cpu()

    def _states(self, ids: Tensor, may_be_cached: bool) -> Tensor:
        return self._model.states(ids, self._how)

    def _encode(self, passage: Passage, tokens: range) -> Iterator[Tensor]:
        """One stretch of these tokens after another: [layers, tokens, size]."""
        text = self._model.cut(passage, self._how).covering(tokens)
        if not text.ids:
            yield self.mix.new_zeros(len(self.mix), len(tokens), self.size)
        batches = text.batches(self.mix.device)
        yield from self._tokens(text, self._passes(batches, passage.may_be_cached))

    def _passes(self, batches: Iterable[Tensor], may_be_cached: bool) -> Iterator[Tensor]:
        """A product in int8 uses one thread, so there each thread takes whole passes."""
        if self._runs_in_int8 and torch.get_num_threads() > 1 and not torch.is_grad_enabled():
            return side_by_side(partial(self._model.states, how=self._how), batches)
        return (self._states(ids, may_be_cached) for ids in batches)

    def _tokens(self, text: Windowed, states: Iterable[Tensor]) -> Iterator[Tensor]:
        for vectors in text.token_means(states):
            yield nn.functional.layer_norm(vectors, [self.size])  # so that any model fits float16

    def _whole(self, passage: Passage) -> Layers:
        shape = len(self.mix), len(passage.tokens), self.size
        stretches = self._encode(passage, range(len(passage.tokens)))
        if not self._is_frozen():
            return uncached_layers(shape, stretches)
        how = self._how
        breaks, rounded = how.line_breaks and line_breaks(passage), how.mixed_precision
        zeros = passage.empty_nodes and passage.tokens  # which the fingerprint leaves out
        options = filter(None, [passage._foreign, breaks, rounded, self._weights_digest, zeros])
        settings = how.layers, how.window, how.overlap
        key = self._model.name, self._model.revision, settings, *options, *self._rounding()
        path = cache_file([key, passage.fingerprint], ".npy")
        return cached_layers(path, shape, stretches, passage.may_be_cached)

    @property
    def _runs_in_int8(self) -> bool:
        return self._int8 and self.mix.is_cpu

    def _rounding(self) -> list[str]:
        """For the cache's keys."""
        return ["int8"] * self._runs_in_int8 + ["rounded"] * _rounds_products(self.mix.device)

    def _is_frozen(self) -> bool:
        return True


def _rounds_products(device: torch.device) -> bool:
    """Whether torch's present precision has this hardware multiply in fewer bits than float32."""
    numbers = torch.full((64, 64), 1 + 2**-15, device=device)
    return not (numbers @ torch.eye(64, device=device)).equal(numbers)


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

    @property
    def is_calibrating(self) -> bool:
        return self.training and bool(self.count < _CALIBRATION_TOKENS)

    @property
    def scale(self) -> Tensor:
        return (self.square - self.mean.square() + 0.01).rsqrt()

    def forward(self, layers: Tensor) -> Tensor:
        if self.is_calibrating:
            self.count += layers.shape[1]
            share, seen = layers.shape[1] / self.count, layers.detach()
            self.mean.lerp_(seen.mean(1, keepdim=True), share)
            self.square.lerp_(seen.square().mean(1, keepdim=True), share)
        return (layers - self.mean).mul_(self.scale)
