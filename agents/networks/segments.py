"""The maximum and the mean of bags of a table's rows.

On the CPU, torch's own maximum takes ten times as long as these kernels, and most of a step.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.compiled import kernel
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats


def suits_kernels(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32


def is_plain(layer: object, kind: type[nn.Module]) -> bool:
    """Whether a kernel may read its weights in place of calling it."""
    return type(layer) is kind and not (layer._forward_hooks or layer._forward_pre_hooks)


def max_and_mean(table: Tensor, rows: Tensor, counts: Tensor) -> Tensor:
    """[bags, 2 * size]. `rows` has one bag's rows after another's, and `counts` their numbers."""
    if suits_kernels(table):
        bags = _ints(rows), _ints(counts)
        if not torch.is_grad_enabled():  # a step of play spares the cost of `apply`
            return _pooled(table.contiguous(), *bags)
        pooled: Tensor = _MaxAndMean.apply(table.contiguous(), *bags)  # type: ignore[no-untyped-call]
        return pooled
    return torch.cat([reduce_rows(table, rows, counts, mode) for mode in ("max", "mean")], dim=1)


def summed(table: Tensor, rows: Tensor, counts: Tensor) -> Tensor:
    """`SummingPooling` for a step of play, which can afford few calls. No gradient passes."""
    bags = _ints(rows), _ints(counts)
    both = _pooled(table.contiguous(), *bags).numpy()
    out = np.empty((len(both), both.shape[1] + 2), np.float32)
    out[:, :-2] = both
    _sum_odds(table.numpy(force=True), *bags, out)
    return torch.from_numpy(out)


def reduce_rows(table: Tensor, rows: Tensor, counts: Tensor, mode: str) -> Tensor:
    return nn.functional.embedding_bag(rows, table, counts.cumsum(0) - counts, mode=mode)


def _ints(numbers: Tensor) -> Ints:
    return np.ascontiguousarray(numbers.numpy(), np.int64)


def _pooled(table: Tensor, rows: Ints, counts: Ints) -> Tensor:
    out = np.zeros((len(counts), 2, table.shape[1]), np.float32)
    if not _pool(table.numpy(force=True), rows, counts, out):
        raise IndexError("the rows to pool do not fit their table or their counts")
    return torch.from_numpy(out.reshape(len(counts), 2 * table.shape[1]))


class _MaxAndMean(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Ints, counts: Ints) -> Tensor:
        ctx.save_for_backward(table)
        ctx.bags = rows, counts
        return _pooled(table, rows, counts)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        [table], (rows, counts) = ctx.saved_tensors, ctx.bags
        given = gradient.contiguous().numpy().reshape(len(counts), 2, table.shape[1])
        out, size = np.zeros(table.shape, np.float32), table.shape[1]
        scratch = np.empty(size, np.float32), np.empty(size, np.int32)
        _spread(table.detach().numpy(), rows, counts, given, *scratch, out)
        return torch.from_numpy(out), None, None


@kernel
def _pool(table: Floats, rows: Ints, counts: Ints, out: Floats) -> bool:
    end = 0
    for bag in range(len(counts)):
        start, end, peak, mean = end, end + counts[bag], out[bag, 0], out[bag, 1]
        share = np.float32(1 / counts[bag])
        for k in range(start, end):
            if not (0 <= k < len(rows) and 0 <= rows[k] < len(table)):
                return False
            row = table[rows[k]]
            for d in range(len(row)):
                peak[d] = row[d] if (k == start) | (row[d] > peak[d]) else peak[d]
                mean[d] += row[d] * share
    return True


@kernel
def _sum_odds(table: Floats, rows: Ints, counts: Ints, out: Floats) -> None:
    end, score = 0, table.shape[1] - 1
    for bag in range(len(counts)):
        start, end, best, odds = end, end + counts[bag], out[bag, score], 0.0
        for k in range(start, end):
            odds += np.exp(table[rows[k], score] - best)
        out[bag, score], out[bag, -2], out[bag, -1] = best + np.log(odds), best, np.log(end - start)


@kernel
def _spread(
    table: Floats, rows: Ints, counts: Ints, gradient: Floats, peak: Floats, held: Any, out: Floats
) -> None:
    """A maximum's gradient goes to the first row that holds it."""
    end = 0
    for bag in range(len(counts)):
        start, end, of_max, of_mean = end, end + counts[bag], gradient[bag, 0], gradient[bag, 1]
        share = np.float32(1 / counts[bag])
        for k in range(start, end):
            row, own = table[rows[k]], np.int32(k - start)
            for d in range(len(row)):  # it is vectorised only while no load is conditional
                value, best, holder = row[d], peak[d], held[d]
                is_best = (k == start) | (value > best)
                peak[d], held[d] = value if is_best else best, own if is_best else holder
        for k in range(start, end):
            target, own = out[rows[k]], np.int32(k - start)
            for d in range(len(target)):
                target[d] += of_max[d] * np.float32(held[d] == own) + of_mean[d] * share
