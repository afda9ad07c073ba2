"""A Hugging Face model that is trained with the policy, above layers whose output is cached."""

from copy import copy, deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.agents.encoders.cache import cache_file, warn_of_damage
from clustercoref.agents.encoders.pretrained import PretrainedEncoder
from clustercoref.agents.encoders.tuning import (
    Handover,
    TunedWeights,
    digest_of_tuned,
    handing_over,
    open_up,
)
from clustercoref.agents.encoders.uses import once
from clustercoref.document import Document
from clustercoref.errors import check_range
from clustercoref.files import replacing

_CACHE_VERSION = 1  # raise it whenever the same settings come to give other states
_RATE_FACTOR, _LORA_RATE_FACTOR = 0.02, 2.0


class _Below(NamedTuple):
    fixed: Tensor  # the mixed layers that are frozen
    output: Any  # what the last frozen layer hands over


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
    ) -> None:
        super().__init__(name, revision, layers, window, overlap, line_breaks, mixed_precision)
        top = max(self._how.layers)
        if rate_factor is None:
            rate_factor = _LORA_RATE_FACTOR if lora_rank else _RATE_FACTOR
        check_range("top_layers", top_layers or 0, 0, top)
        check_range("lora_rank", lora_rank, 0)
        check_range("rate_factor", rate_factor, 0)
        self._frozen = None if top_layers is None else top - top_layers
        self._fixed = [i for i, layer in enumerate(self._how.layers) if self._is_fixed(layer)]
        open_up(self._model.network, self._frozen, max(top, 1), lora_rank, checkpointing)
        self.tuned = TunedWeights(self._model.network, rate_factor)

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
        twin = deepcopy(self, {id(self._model): self._model, id(self.tuned): self.tuned})
        del twin.tuned  # the policy trains and saves them
        return twin

    def hold(self, held: bool) -> None:
        """While it is held it learns nothing, and so its top layers' output is cached too."""
        self._weights_digest = digest_of_tuned(self._model.network) if held else ""

    def fixed_at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor | None:
        if not self._fixed:
            return None
        layer = min(self._fixed, key=lambda place: abs(place - len(self.mix) // 2))
        return torch.from_numpy(self._once(document)[layer, offsets])

    def precompute(self, document: Document) -> None:
        if self._weights_digest:
            super().precompute(document)
        elif self._frozen and self.on_disk:
            for ids in self._model.cut(document, self._how).batches(self.mix.device):
                if not self._path(ids).exists():
                    self._run_and_store(ids)

    def _layers_at(self, document: Document, offsets: NDArray[np.int64]) -> Tensor:
        if self._weights_digest or not torch.is_grad_enabled():
            return super()._layers_at(document, offsets)
        what = id(self._model), "with gradients"
        layers = once(what, document, lambda: torch.cat([*self._encode(document)], dim=1))
        return layers.index_select(1, torch.as_tensor(offsets, device=layers.device))

    def _stores_its_output(self) -> bool:
        return self.on_disk and bool(self._weights_digest)

    def _states(self, ids: Tensor) -> Tensor:
        if not (self._frozen and self.on_disk):
            return super()._states(ids)
        if (below := self._stored(ids)) is None:
            states, below = self._run_and_store(ids)
            if not torch.is_grad_enabled():
                return states
        with handing_over(Handover(below.output, known=True)):
            states = super()._states(ids)
        return states.index_copy(0, ids.new_tensor(self._fixed), below.fixed)

    def _stored(self, ids: Tensor) -> _Below | None:
        if (path := self._path(ids)).exists():
            try:
                return _Below(*torch.load(path, ids.device, weights_only=True))
            except Exception:  # unpickling damaged bytes can raise any error
                warn_of_damage(path)
        return None

    def _run_and_store(self, ids: Tensor) -> tuple[Tensor, _Below]:
        with torch.no_grad(), handing_over(handover := Handover()):
            states = super()._states(ids)
        below = _Below(states[self._fixed], handover.output)
        with replacing(self._path(ids)) as unfinished:
            torch.save(tuple(below), unfinished)
        return states, below

    def _path(self, ids: Tensor) -> Path:
        fixed = [self._how.layers[i] for i in self._fixed]
        settings = fixed, self._frozen, self._how.mixed_precision
        key = _CACHE_VERSION, self._model.name, self._model.revision, settings, ids.tolist()
        return cache_file(key, ".pt")

    def _is_fixed(self, layer: int) -> bool:
        return self._frozen is not None and layer <= self._frozen
