"""The agent's scores in a step of play, where a dozen calls of torch cost more than their sums."""

import numpy as np
import torch
from torch import Tensor

from clustercoref.compiled import kernel
from clustercoref.errors import InputError
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats


def read_out(
    merges: Ints, features: Floats, gain: float, pass_bias: float, *tensors: Tensor
) -> Tensor:
    """[rows, 1 + width]. The tensors are those of `_write`."""
    out = np.zeros((len(merges), 1 + features.shape[1]), np.float32)
    passing, pass_weights, pooled, weights, bias, u = (t.numpy(force=True) for t in tensors)
    sizes = passing.shape[1], pooled.shape[1] + len(bias), features.shape[2]
    if sizes != (len(pass_weights), len(u), weights.shape[1]):  # the kernel checks no index
        raise InputError("the agent's vectors do not fit its weights; was its pooling replaced?")
    layer = weights.T.copy(), bias, np.empty_like(bias)
    _write(merges, features, gain, passing, pass_weights, pooled, *layer, u, out)
    out[:, 0] += pass_bias
    return torch.from_numpy(out)


@kernel
def _write(
    merges: Ints,  # [rows]: how many each offers
    features: Floats,  # [rows, width, features]
    gain: float,
    passing: Floats,  # [rows, size]
    pass_weights: Floats,
    pooled: Floats,  # [all merges, any size]
    weights: Floats,  # [features, hidden]
    bias: Floats,
    hidden: Floats,
    u: Floats,
    out: Floats,
) -> None:
    """A merge's r_c is its pooled vector, and then `gain` times a layer over its features."""
    merge, of_hidden = 0, u[pooled.shape[1] :]
    for row in range(len(merges)):
        out[row, 0] = _dot(passing[row], pass_weights)
        for k in range(merges[row]):
            for h in range(len(hidden)):
                hidden[h] = bias[h]
            for f in range(len(weights)):
                value = features[row, k, f]
                if value:
                    for h in range(len(hidden)):
                        hidden[h] += value * weights[f, h]
            for h in range(len(hidden)):
                hidden[h] *= hidden[h] > 0
            out[row, 1 + k] = _dot(pooled[merge], u) + gain * _dot(hidden, of_hidden)
            merge += 1


@kernel
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for d in range(len(one)):
        total += one[d] * other[d]
    return total
