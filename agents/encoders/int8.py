"""A model's linear maps in 8-bit integers, run by ONNX Runtime.

Plain rounding would lose much, since a few dimensions are huge. So each input first loses its usual
value and is rotated, which spreads what is left evenly (QuaRot; Ashkboos et al. 2024). Each word
piece is rounded on its own scale, so its result does not depend on the rest of the batch.
"""

from contextlib import ExitStack
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.encoders.loading import is_read
from clustercoref.agents.encoders.products import product_session
from clustercoref.compiled import kernel

Floats = NDArray[np.float32]
_MIDDLE = 128  # a rounded number is stored as a byte, with this added
_LARGEST_INPUT = 127
_LARGEST_WEIGHT = 63  # on a CPU without VNNI, sums of larger products would overflow
_ROUNDING = Lock()  # threads that need the same weights round them once


@torch.no_grad()
def use_int8(network: Any, probe: Tensor) -> None:
    """One pass over the probe's word pieces finds each map's usual input."""
    usual: dict[nn.Linear, Tensor] = {}

    def note(linear: Any, given: tuple[Tensor, ...]) -> None:
        usual[linear] = given[0].reshape(-1, linear.in_features).median(0).values

    with ExitStack() as hooks:
        for name, part in network.named_modules():
            if type(part) is nn.Linear and part.in_features % 4 == 0 and is_read(name):
                hooks.enter_context(part.register_forward_pre_hook(note))
        network(input_ids=probe)
    for linear, value in usual.items():
        linear.forward = Int8Map(linear, value)  # type: ignore[method-assign, assignment]


class _Weights(NamedTuple):
    session: Any
    steps: Floats  # [outputs]: what 1 stands for in each row
    bias: Floats


class Int8Map:
    """It stays in float32 on a GPU, where its weights are tuned, and where a gradient must pass."""

    def __init__(self, linear: nn.Linear, usual: Tensor) -> None:
        self.linear, self.usual = linear, usual

    def __call__(self, given: Tensor) -> Tensor:
        if not given.is_cpu or given.requires_grad or self.linear.weight.requires_grad:
            return nn.functional.linear(given, self.linear.weight, self.linear.bias)
        rows = given.reshape(-1, given.shape[-1]).contiguous().numpy()
        rounded, steps = _rounded(rows, self.usual.numpy(), _LARGEST_INPUT)
        with _ROUNDING:
            weights = self._weights
        [product] = weights.session.run(None, {"x": rounded})
        _restore(product, steps, weights.steps, weights.bias)
        return torch.from_numpy(product.view(np.float32)).view(*given.shape[:-1], -1)

    def __getstate__(self) -> dict[str, Any]:
        return {"linear": self.linear, "usual": self.usual}  # a session cannot be copied

    @cached_property
    def _weights(self) -> _Weights:
        weight, usual = self.linear.weight.contiguous(), self.usual
        rounded, steps = _rounded(weight.numpy(), 0 * usual.numpy(), _LARGEST_WEIGHT)
        signed = torch.from_numpy(rounded ^ _MIDDLE).view(torch.int8).T.contiguous()
        bias = nn.functional.linear(usual, weight, self.linear.bias)
        return _Weights(product_session(signed.numpy(), _MIDDLE), steps, bias.numpy())


def _rounded(rows: Floats, usual: Floats, largest: int) -> tuple[NDArray[np.uint8], Floats]:
    """Each row, centred and rotated, as whole multiples of its own step."""
    rounded, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    _round(rows, usual, largest, rounded, steps, np.empty_like(usual), np.empty_like(usual))
    return rounded, steps


@kernel
def _round(
    rows: Floats,
    usual: Floats,
    largest: int,
    rounded: NDArray[np.uint8],
    steps: Floats,
    row: Floats,
    spare: Floats,
) -> None:
    for i in range(len(rows)):
        for j in range(len(row)):
            spare[j] = rows[i, j] - usual[j]
        _rotate(spare, row)
        _rotate(row, spare)
        _rotate(spare, row)
        bits, top = row.view(np.int32), np.int32(0)  # as integers, the search is vectorised
        for j in range(len(row)):
            top = max(top, np.int32(bits[j] & 0x7FFFFFFF))
        steps[i] = max(float(np.int32(top).view(np.float32)), 1e-30) / largest
        per_step = np.float32(1) / steps[i]
        for j in range(len(row)):
            rounded[i, j] = np.int32(row[j] * per_step + np.float32(_MIDDLE + 0.5))


@kernel
def _rotate(row: Floats, into: Floats) -> None:
    """A step of the Hadamard transform. Three of them spread each dimension over 64."""
    n, half = len(row) // 4, np.float32(0.5)
    first, second, third, fourth = row[:n], row[n : 2 * n], row[2 * n : 3 * n], row[3 * n :]
    for j in range(n):
        a, b, c, d = first[j], second[j], third[j], fourth[j]
        mean = (a + b + c + d) * half
        into[4 * j], into[4 * j + 1] = mean - a, mean - b
        into[4 * j + 2], into[4 * j + 3] = mean - c, mean - d


@kernel
def _restore(product: NDArray[np.int32], steps: Floats, weight_steps: Floats, bias: Floats) -> None:
    """In place: each integer gives way to the bits of its float."""
    for i in range(len(product)):
        row, step = product[i], steps[i]
        for j in range(len(bias)):
            value = np.float32(row[j]) * step * weight_steps[j] + bias[j]
            row[j] = np.float32(value).view(np.int32)
