"""A weighted sum of cached layers, read in place.

Torch would make three copies in float32, which take longer than the network that reads the sum.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.agents.encoders.cache import Layers
from clustercoref.compiled import kernel
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats

Halves = NDArray[np.int16]  # the bits of float16, which Numba lacks


def mixed(layers: Layers, offsets: Ints, means: Tensor, weights: Tensor) -> Tensor:
    """`((layers[:, offsets] - means) * weights).sum(0)`, for both of [layers, 1, size]."""
    tokens = np.arange(layers.shape[1])[offsets]  # a kernel checks no index
    sums: Tensor = _Mixed.apply(layers.view(np.int16), tokens, means.numpy(), weights)  # type: ignore[no-untyped-call]
    return sums


class _Mixed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, layers: Halves, tokens: Ints, means: Floats, weights: Tensor) -> Tensor:
        ctx.given = layers, tokens, means.copy()
        out = np.zeros((len(tokens), layers.shape[2]), np.float32)
        _mix(layers, tokens, means, weights.detach().numpy(), out)
        return torch.from_numpy(out)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, None, Tensor]:
        layers, tokens, means = ctx.given
        out = np.zeros_like(means)
        _unmix(layers, tokens, means, gradient.contiguous().numpy(), out)
        return None, None, None, torch.from_numpy(out)


@kernel
def _mix(layers: Halves, tokens: Ints, means: Floats, weights: Floats, out: Floats) -> None:
    for k, token in enumerate(tokens):
        for layer in range(len(layers)):
            _add(layers[layer, token], means[layer, 0], weights[layer, 0], out[k])


@kernel
def _unmix(layers: Halves, tokens: Ints, means: Floats, gradient: Floats, out: Floats) -> None:
    for k, token in enumerate(tokens):
        for layer in range(len(layers)):
            _add(layers[layer, token], means[layer, 0], gradient[k], out[layer, 0])


@kernel
def _add(halves: Halves, means: Floats, factors: Floats, out: Floats) -> None:
    for d in range(len(out)):
        bits = np.int32(np.int32(halves[d]) << 13) & np.int32(~0x70000000)
        if bits & 0x0F800000 == 0x0F800000:  # it is infinite, or not a number
            bits |= 0x70000000
        out[d] += (np.int32(bits).view(np.float32) * np.float32(2.0**112) - means[d]) * factors[d]
