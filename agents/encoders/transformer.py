"""A Hugging Face model with its tokenizer."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from clustercoref.agents.encoders.int8 import use_int8
from clustercoref.agents.encoders.loading import ModelFiles
from clustercoref.agents.encoders.spacing import composed, detokenise, line_breaks, simplified
from clustercoref.agents.encoders.tuning import drop_blocks_above
from clustercoref.agents.encoders.windows import Windowed, windows
from clustercoref.document import Document
from clustercoref.errors import InputError

# A model that is changed on loading reads this first. Changing it changes the vectors under int8.
_PROBE = 'Mrs. Hale met her two brothers at the old station in 1921. "Where is it?" they asked her.'


class EncoderSettings(NamedTuple):
    """How a model reads a document. `PretrainedEncoder` describes each."""

    layers: tuple[int, ...]
    window: int
    overlap: int
    line_breaks: bool
    mixed_precision: bool


class Transformer:
    """Not an nn.Module, so its weights stay out of optimisers and run folders."""

    def __init__(
        self, name: str, revision: str | None, int8: bool = False, top: int | None = None
    ) -> None:
        """No layer above `top` will be read."""
        self._int8, self._top = int8, top
        self._files = files = ModelFiles(name, revision)
        self.name, self.revision, self.config = name, files.revision, files.config
        if files.folder:  # it may change later, and a warm cache would hide its faults
            _ = self._tokenizer, self.network

    def __deepcopy__(self, memo: Any) -> "Transformer":
        return self  # the copies of a frozen encoder can share it

    def cut(self, document: Document, how: EncoderSettings) -> Windowed:
        """A word piece belongs to every token whose characters it overlaps."""
        breaks = line_breaks(document) if how.line_breaks else None
        text, offsets = detokenise(document.tokens, document._foreign, breaks)
        [encoding] = self._tokenised([text], add_special_tokens=True)
        inside = [i for i, owner in enumerate(encoding.sequence_ids) if owner is not None]
        if not inside:
            return Windowed([], [], *np.zeros((2, len(offsets)), np.int64))
        ids, first, last = encoding.ids, inside[0], inside[-1] + 1
        self._check_known(ids)
        prefix, pieces, suffix = ids[:first], ids[first:last], ids[last:]
        room = min(how.window, self._max_length()) - len(prefix) - len(suffix)
        if how.overlap >= room:
            raise InputError(f"{self.name} reads {room} word pieces at once; lower the overlap")
        every = windows(len(pieces), room, how.overlap)
        starts, ends = zip(*encoding.offsets[first:last], strict=True)
        return Windowed(
            [prefix + pieces[read.start : read.stop] + suffix for read, _ in every],
            [(first + kept.start - read.start, len(kept)) for read, kept in every],
            np.array([bisect_right(ends, start) for start, _ in offsets], np.int64),
            np.array([bisect_left(starts, end) for _, end in offsets], np.int64),
        )

    def states(self, ids: Tensor, how: EncoderSettings) -> Tensor:
        """The chosen layers' output for a batch of windows: [layers, windows, pieces, size]."""
        if next(self.network.parameters()).device != ids.device:
            self.network.to(ids.device)
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=how.mixed_precision):
            output = self.network(input_ids=ids, output_hidden_states=True)
        return torch.stack([output.hidden_states[layer].float() for layer in how.layers])

    def embed(self, words: Sequence[str]) -> Tensor:
        """The mean of each word's input embeddings: [words, size]. Zero where it has no piece."""
        texts = [f" {composed(word)}" for word in words]
        pieces = [encoding.ids for encoding in self._tokenised(texts, add_special_tokens=False)]
        table = self.network.get_input_embeddings().weight
        ids = torch.tensor([i for word in pieces for i in word], dtype=torch.long)
        self._check_known(ids.tolist())
        starts = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)
        return torch.nn.functional.embedding_bag(
            ids.to(table.device), table, starts.to(table.device)
        )

    def _tokenised(self, texts: list[str], add_special_tokens: bool) -> Any:
        """What the vocabulary lacks gets a second try, in a simpler spelling."""
        tokenise = partial(self._tokenizer, add_special_tokens=add_special_tokens, verbose=False)
        encodings, unknown = tokenise(texts).encodings, self._tokenizer.unk_token_id
        simpler = [
            simplified(text, compress(encoding.offsets, (i == unknown for i in encoding.ids)))
            for text, encoding in zip(texts, encodings, strict=True)
        ]
        return encodings if simpler == texts else tokenise(simpler).encodings

    def _max_length(self) -> int:
        """The word pieces of one pass, special ones included."""
        positions = getattr(self.config, "max_position_embeddings", None) or 0
        table = getattr(getattr(self.network, "embeddings", None), "position_embeddings", None)
        if (padding := getattr(table, "padding_idx", None)) is not None:
            positions -= padding + 1  # RoBERTa and its kin count from after the padding's row
        limits = (positions, self._tokenizer.model_max_length, 10**9)
        return int(min(limit for limit in limits if limit > 0))  # XLNet gives -1 for no limit

    def _check_known(self, ids: Sequence[int]) -> None:
        known = len(self.network.get_input_embeddings().weight)
        if max(ids, default=0) >= known:
            raise InputError(
                f"the tokenizer of the encoder {self.name!r} is not its model's: it has "
                f"{len(self._tokenizer)} word pieces, and the model has {known}"
            )

    @cached_property
    def _tokenizer(self) -> Any:
        return self._files.tokenizer()

    @cached_property
    def network(self) -> Any:
        network = self._files.network()
        if self._top is not None and self._top < self.config.num_hidden_layers:
            drop_blocks_above(network, self._top, self._probe(network))
        if self._int8:
            use_int8(network, self._probe(network))
        return network

    def _probe(self, network: Any) -> Tensor:
        ids = torch.tensor([self._tokenizer(_PROBE, verbose=False).input_ids])
        positions = getattr(self.config, "max_position_embeddings", None) or 0
        fitting = ids[:, : positions // 2] if positions > 0 else ids
        return fitting % len(network.get_input_embeddings().weight)  # `cut` refuses a misfit
