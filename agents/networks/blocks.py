"""Running a network over very many pairs of mentions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from clustercoref.features.mentions import Ints

Layers = Callable[[Ints, Ints], Tensor]
# Pairs per matrix product: few enough to stay in the CPU's cache, and always as many, because
# torch compiles a kernel for each new shape.
_BLOCK = 1024
_BACKWARD_BLOCK = 8 * _BLOCK  # each block's backward pass fills a gradient for all the inputs


def over_pairs(layers: Layers, ends: Ints) -> Tensor:
    """`layers(anaphors, antecedents)` for the pairs in `ends`, which is [2, pairs]."""
    if torch.is_grad_enabled():
        return torch.cat([rows for _, rows in _blocks(layers, ends)])
    out = torch.empty(0)
    for block, rows in _blocks(layers, ends):  # copied while they are still in the cache
        out = out if block.start else rows.new_empty(ends.shape[1], rows.shape[1])
        out[block] = rows
    return out


def over_pairs_sampled(
    layers: Layers, ends: Ints, inputs: Iterable[Tensor], share: float
) -> Tensor:
    """The same values, with a gradient from at most this share of the pairs. At 1 it is exact.

    `inputs` are all the tensors that `layers` reads, its weights included. The forward pass keeps
    no activations. The backward pass draws pairs in proportion to the size of their gradients,
    and weights them so that it is right on average. Most pairs have next to none.
    """
    if share == 1:
        return over_pairs(layers, ends)
    rows: Tensor = _Sampled.apply(layers, ends, share, *inputs)  # type: ignore[no-untyped-call]
    return rows


class _Sampled(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, layers: Layers, ends: Ints, share: float, *inputs: Tensor) -> Tensor:
        ctx.layers, ctx.ends, ctx.share = layers, ends, share
        ctx.save_for_backward(*inputs)
        return over_pairs(layers, ends)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> Sequence[Tensor | None]:
        sizes = torch.linalg.vector_norm(gradient, dim=1)
        room = max(ctx.share * len(sizes), _BLOCK)
        chances = (sizes * (room / sizes.sum().clamp(min=1e-30))).clamp(max=1)
        if len(sizes) <= room:
            chances = torch.ones_like(chances)
        drawn = (~(torch.rand_like(chances) >= chances)).nonzero()[:, 0]  # a NaN is drawn too
        weighted = gradient[drawn] / chances[drawn, None]
        inputs = [tensor for tensor in ctx.saved_tensors if tensor.requires_grad]
        totals: Sequence[Tensor] = ()
        with torch.enable_grad():
            for block, rows in _blocks(
                ctx.layers, ctx.ends[:, drawn.cpu().numpy()], _BACKWARD_BLOCK
            ):
                parts = torch.autograd.grad(rows, inputs, weighted[block])
                totals = list(map(torch.add, totals, parts)) or parts
        found = iter(totals)
        gradients = (next(found) if t.requires_grad else None for t in ctx.saved_tensors)
        return None, None, None, *gradients


def _blocks(layers: Layers, ends: Ints, size: int = _BLOCK) -> Iterator[tuple[slice, Tensor]]:
    count = ends.shape[1]
    padded = np.pad(ends, ((0, 0), (0, -count % _BLOCK)), "edge") if count > _BLOCK else ends
    for start in range(0, max(count, 1), size):
        block = slice(start, start + size)
        yield block, layers(*padded[:, block])[: count - start]
