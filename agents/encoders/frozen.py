"""A Hugging Face model that is only ever run forward."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from clustercoref.agents.encoders.loading import ModelFiles
from clustercoref.agents.encoders.spacing import detokenise
from clustercoref.agents.encoders.windows import windows
from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.terminal import progress


class FrozenModel:
    """Not an nn.Module, so its weights stay out of optimisers and run folders."""

    def __init__(self, name: str, revision: str | None) -> None:
        self._files = files = ModelFiles(name, revision)
        self.name, self.revision, self.config = name, files.revision, files.config
        if files.folder:  # it may change later, and a warm cache would hide its faults
            self._tokenizer, self._model = files.tokenizer(), files.network()

    def __deepcopy__(self, memo: Any) -> "FrozenModel":
        return self  # it never changes, so the copies of an encoder can share it

    def encode(
        self,
        document: Document,
        layers: Sequence[int],
        window: int,
        overlap: int,
        device: torch.device,
    ) -> Iterator[Tensor]:
        """The mean of each token's word pieces, a window at a time: [layers, tokens, size].

        A piece counts for every token whose characters it overlaps. Without any, a token is zero.
        """
        text, offsets = detokenise(document.tokens, document._foreign)
        encoding = self._tokenizer(text, return_offsets_mapping=True, verbose=False)
        inside = [i for i, owner in enumerate(encoding.sequence_ids()) if owner is not None]
        if not inside:
            yield torch.zeros(len(layers), len(offsets), self.config.hidden_size)
            return
        ids, first, last = encoding["input_ids"], inside[0], inside[-1] + 1
        self._check_known(ids)
        prefix, pieces, suffix = ids[:first], ids[first:last], ids[last:]
        room = min(window, self._max_length()) - len(prefix) - len(suffix)
        if overlap >= room:
            raise InputError(f"{self.name} reads {room} word pieces at once; lower the overlap")

        piece_starts, piece_ends = zip(*encoding["offset_mapping"][first:last], strict=True)
        firsts = [bisect_right(piece_ends, start) for start, _ in offsets]
        lasts = [bisect_left(piece_starts, end) for _, end in offsets]
        model, done = self._model.to(device), 0
        held, dropped = torch.zeros(len(layers), 0, self.config.hidden_size), 0  # pieces
        for read, kept in progress(windows(len(pieces), room, overlap), "encoding", fewest=20):
            batch = torch.tensor([prefix + pieces[read.start : read.stop] + suffix], device=device)
            with torch.no_grad():
                states = model(input_ids=batch, output_hidden_states=True).hidden_states
            shift = len(prefix) - read.start
            chosen = torch.cat([states[layer] for layer in layers]).cpu()
            held = torch.cat([held, chosen[:, kept.start + shift : kept.stop + shift]], dim=1)
            if (whole := bisect_right(lasts, kept.stop)) > done:
                bounds = zip(firsts[done:whole], lasts[done:whole], strict=True)
                means = [
                    held[:, a - dropped : b - dropped].sum(1) / max(b - a, 1) for a, b in bounds
                ]
                yield torch.stack(means, dim=1)
                spent = min(firsts[whole - 1], kept.stop) - dropped
                held, dropped, done = held[:, spent:], dropped + spent, whole

    def embed(self, words: Sequence[str]) -> Tensor:
        """The mean of each word's input embeddings: [words, size]. Zero where it has no piece."""
        pieces = self._tokenizer([f" {word}" for word in words], add_special_tokens=False).input_ids
        table = self._model.get_input_embeddings().weight.detach()
        ids = torch.tensor([i for word in pieces for i in word], dtype=torch.long)
        self._check_known(ids.tolist())
        starts = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)
        return torch.nn.functional.embedding_bag(
            ids.to(table.device), table, starts.to(table.device)
        )

    def _max_length(self) -> int:
        """The word pieces of one pass, special ones included."""
        positions = getattr(self.config, "max_position_embeddings", None) or 0
        table = getattr(getattr(self._model, "embeddings", None), "position_embeddings", None)
        if (padding := getattr(table, "padding_idx", None)) is not None:
            positions -= padding + 1  # RoBERTa and its kin count from after the padding's row
        limits = (positions, self._tokenizer.model_max_length, 10**9)
        return int(min(limit for limit in limits if limit > 0))  # XLNet gives -1 for no limit

    def _check_known(self, ids: Sequence[int]) -> None:
        known = len(self._model.get_input_embeddings().weight)
        if max(ids, default=0) >= known:
            raise InputError(
                f"the tokenizer of the encoder {self.name!r} is not its model's: it has "
                f"{len(self._tokenizer)} word pieces, and the model has {known}"
            )

    @cached_property
    def _tokenizer(self) -> Any:
        return self._files.tokenizer()

    @cached_property
    def _model(self) -> Any:
        return self._files.network()
