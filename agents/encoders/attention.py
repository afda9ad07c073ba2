"""How strongly a pretrained model's attention heads would have one token attend to another.

Some of them follow coreference (Clark et al. 2019), better than a small corpus can teach a network
to. The queries and keys come from the layers that the encoder keeps anyway, so they need no further
pass, and two tokens need not share a window.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.encoders.pretrained import PretrainedEncoder
from clustercoref.compiled import kernel
from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats

_QUERIES = {"query", "query_proj", "q", "q_lin", "q_proj"}
_KEYS = {"key", "key_proj", "k", "k_lin", "k_proj"}
_TURN_OFF = "set policy.pairs.attention to false"
_SCALE = 0.1  # gives the logits about the spread of a pair's other features
_BLOCK = 2048  # tokens that are read at once


class Attention(NamedTuple):
    """Each is [tokens, an attention head's size, attention heads of all layers]."""

    queries: Floats
    keys: Floats

    def between(self, one: Ints, other: Ints) -> Floats:
        """[pairs, 2 * attention heads]: the logits from one to the other, and then back."""
        there, back = np.zeros((2, len(one), self.keys.shape[2]), np.float32)
        _add_products(self.queries, self.keys, one, other, there)
        _add_products(self.queries, self.keys, other, one, back)
        return np.hstack([there, back])


def attention_features(encoder: Encoder) -> int:
    """How many `Attention.between` gives for a pair."""
    encoder = _pretrained(encoder)
    heads: int = encoder._model.config.num_attention_heads
    return 2 * heads * len(_maps(encoder))


@torch.no_grad()
def attention_at(encoder: Encoder, document: Document, offsets: Ints) -> Attention:
    """Of these tokens. No gradient passes, and LoRA's adapters are left out."""
    encoder = _pretrained(encoder)
    output, maps = encoder.read(document).outputs[encoder._model], _maps(encoder)
    heads, device = encoder._model.config.num_attention_heads, encoder.mix.device
    size = next(iter(maps.values()))[0].out_features // heads
    tables = torch.empty(2, len(offsets), size, len(maps), heads)
    for start in range(0, len(offsets), _BLOCK):
        layers = output.at(offsets[start : start + _BLOCK], device)
        for k, (place, (query, key)) in enumerate(maps.items()):
            queries = layers[place] @ query.weight.to(device).T
            queries += 0 if query.bias is None else query.bias.to(device)
            # A softmax ignores what all keys share, so that is left out.
            keys = (layers[place] - encoder.standardise.mean[place]) @ key.weight.to(device).T
            both = torch.stack([queries * (_SCALE / size**0.5), keys]).unflatten(2, (heads, size))
            tables[:, start : start + _BLOCK, :, k] = both.mT
    return Attention(*tables.flatten(3).numpy())


def _pretrained(encoder: Encoder) -> PretrainedEncoder:
    if not isinstance(encoder, PretrainedEncoder):
        raise InputError(
            f"attention needs a pretrained encoder, not {type(encoder).__name__}; {_TURN_OFF}"
        )
    return encoder


def _maps(encoder: PretrainedEncoder) -> dict[int, tuple[nn.Linear, nn.Linear]]:
    """For each of the encoder's layers but the highest, those of the block that reads it."""
    parts, layers = [*encoder._model.network.named_modules()], encoder._how.layers
    queries, keys = (
        [part for name, part in parts if name.rpartition(".")[2] in names]
        for names in (_QUERIES, _KEYS)
    )
    if min(layers) == max(layers):
        raise InputError(f"attention needs an encoder with two layers or more; {_TURN_OFF}")
    if (
        min(len(queries), len(keys)) < max(layers)
        or queries[0].weight.shape != keys[0].weight.shape
    ):
        raise InputError(
            f"{encoder._model.name} has no query and key of one size in each layer; {_TURN_OFF}"
        )
    return {k: (queries[n], keys[n]) for k, n in enumerate(layers) if n < max(layers)}


@kernel
def _add_products(ours: Floats, theirs: Floats, one: Ints, other: Ints, sums: Floats) -> None:
    for pair in range(len(one)):
        a, b, row = ours[one[pair]], theirs[other[pair]], sums[pair]
        for entry in range(len(a)):
            for head in range(len(row)):
                row[head] += a[entry, head] * b[entry, head]
