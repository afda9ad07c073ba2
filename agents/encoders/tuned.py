"""A Hugging Face model that is trained with the policy, above layers whose output is cached."""

from copy import copy, deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.encoders.cache import cache_file, cached_tensors, is_cached, store_tensors
from clustercoref.agents.encoders.pretrained import ModelOutput, PretrainedEncoder
from clustercoref.agents.encoders.tuning import (
    TunedWeights,
    digest_of_tuned,
    open_up,
    skipping,
)
from clustercoref.document import Document
from clustercoref.errors import check_range

_RATE_FACTOR, _LORA_RATE_FACTOR = 0.02, 2.0


class TunedEncoder(PretrainedEncoder):
    """Any Hugging Face model, tuned whole, in its top layers, or by LoRA.

    Args:
        name: The model's name on the Hugging Face hub, or a local folder.
        revision: A commit, branch or tag. A run saves the commit that it resolved to, or a
            digest of the folder's files, which must then stay as they are.
        layers: The hidden layers to mix; 0 is the embeddings. By default, five from the upper
            two thirds. Layers above the highest of them are never run.
        window: Word pieces per forward pass, or the model's own limit if that is lower.
        overlap: Word pieces that neighbouring windows share.
        line_breaks: Whether the model is shown a line break after a sentence that ends in a word,
            and the name of each new speaker.
        mixed_precision: Whether the model computes in bfloat16 where that is safe.
        top_layers: How many layers are tuned, counting down from the highest of `layers`. The
            output of those below is cached on disk. By default the whole model is tuned.
        lora_rank: Above 0, the tuned layers keep their weights and learn adapters of this rank.
        rate_factor: The tuned weights' learning rate, as a multiple of the run's. By default it is
            0.02, or 2 with LoRA.
        checkpointing: Whether the backward pass runs each tuned layer again, to save memory.
        int8: Whether a CPU multiplies by frozen weights in 8-bit integers, which is faster. It does
            so wherever no gradient has to pass.
    """

    def __init__(
        self,
        name: str = "FacebookAI/roberta-base",
        revision: str | None = None,
        layers: list[int] | None = None,
        window: int = 512,
        overlap: int = 128,
        line_breaks: bool = False,
        mixed_precision: bool = False,
        top_layers: int | None = None,
        lora_rank: int = 0,
        rate_factor: float | None = None,
        checkpointing: bool = False,
        int8: bool = False,
    ) -> None:
        super().__init__(
            name, revision, layers, window, overlap, line_breaks, mixed_precision, int8
        )
        top = max(self._how.layers)
        if rate_factor is None:
            rate_factor = _LORA_RATE_FACTOR if lora_rank else _RATE_FACTOR
        check_range("top_layers", top_layers or 0, 0, top)
        check_range("lora_rank", lora_rank, 0)
        check_range("rate_factor", rate_factor, 0)
        self._frozen = None if top_layers is None else top - top_layers
        self._fixed = [i for i, layer in enumerate(self._how.layers) if self._is_fixed(layer)]
        network = self._model.network
        self._lower = open_up(network, self._frozen, max(top, 1), lora_rank, checkpointing)
        self.tuned = TunedWeights(network, rate_factor)

    def __deepcopy__(self, memo: dict[int, Any]) -> "TunedEncoder":
        """Unlike a frozen model, this one belongs to its encoder."""
        if id(self._model) not in memo:
            memo[id(self._model)] = model = copy(self._model)
            model.network = deepcopy(model.network, memo)
        memo[id(self)] = twin = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def for_detector(self) -> "TunedEncoder":
        """It shares the model and its output, and learns its own mix of the layers."""
        twin = deepcopy(self, {id(part): part for part in (self._model, self.tuned, self._lower)})
        del twin.tuned  # the policy trains and saves them
        return twin

    def hold(self, held: bool) -> None:
        """While it is held it learns nothing, and so its top layers' output is cached too."""
        self._weights_digest = digest_of_tuned(self._model.network) if held else ""

    def fixed_at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor | None:
        if not self._fixed:
            return None
        layer = min(self._fixed, key=lambda place: abs(place - len(self.mix) // 2))
        return self._layer_at(document, layer, offsets)

    def precompute(self, document: Document) -> None:
        if self._is_frozen():
            super().precompute(document)
        elif self._frozen and Passage.of(document).may_be_cached:
            for ids in self._model.cut(document, self._how).batches(self.mix.device):
                if not is_cached(self._path(ids)):
                    self._run_and_store(ids)

    def _run(self, passage: Passage) -> ModelOutput:
        """In a piece of a book, only the piece's own tokens get a gradient. The others keep the
        vectors that they had when the book was begun."""
        if self._is_frozen() or not torch.is_grad_enabled():
            return super()._run(passage)
        tokens = passage.piece.tokens
        fresh = torch.cat([*self._encode(passage, tokens)], dim=1)
        whole = None if passage.is_whole else super()._run(passage).whole
        return ModelOutput(whole, fresh, tokens.start)

    def _is_frozen(self) -> bool:
        return bool(self._weights_digest)

    def _states(self, ids: Tensor, may_be_cached: bool) -> Tensor:
        if not (self._frozen and may_be_cached):
            return self._model.states(ids, self._how)
        if not is_cached(path := self._path(ids)):
            states = self._run_and_store(ids)
            if not torch.is_grad_enabled():
                return states
        fixed, handed_over = cached_tensors(path, ids.device)
        with skipping(self._lower, handed_over):
            states = self._model.states(ids, self._how)
        return states.index_copy(0, ids.new_tensor(self._fixed), fixed)

    @torch.no_grad()
    def _run_and_store(self, ids: Tensor) -> Tensor:
        """It stores the mixed layers that are frozen, and what the last frozen block hands over."""
        last, outputs = self._lower[-1], []
        with last.register_forward_hook(lambda _, given, output: outputs.append(output)):
            states = self._model.states(ids, self._how)
        store_tensors(self._path(ids), (states[self._fixed], outputs[0]))
        return states

    def _path(self, ids: Tensor) -> Path:
        fixed = [self._how.layers[i] for i in self._fixed]
        settings = fixed, self._frozen, self._how.mixed_precision, *self._rounding()
        return cache_file([self._model.name, self._model.revision, settings, ids.tolist()], ".pt")

    def _is_fixed(self, layer: int) -> bool:
        return self._frozen is not None and layer <= self._frozen
