"""The first layer over pairs of mentions, without gradients.

Torch would copy both mentions' rows for each pair, which takes as long as the layer's product.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from clustercoref.compiled import kernel
from clustercoref.features.mentions import Ints
from clustercoref.features.pairs import Floats


def first_layer(
    weight: Tensor,
    terms: Sequence[Tensor],
    factors: Sequence[Tensor],
    places: tuple[Ints, Ints],
    features: Floats,
) -> Tensor:
    """[pairs, heads, hidden]: both terms, plus `weight` over the product and the features."""
    _, heads, size = terms[0].shape
    inputs = np.empty((heads, len(features), weight.shape[1]), np.float32)
    hidden = np.empty((heads, len(features), size), np.float32)
    tables = (table.numpy(force=True) for table in (*terms, *factors))
    arrays: tuple[Any, ...] = (*tables, *places, features, inputs, hidden)
    _write(*arrays)
    weights = weight.view(heads, size, -1).mT
    return torch.from_numpy(hidden).baddbmm_(torch.from_numpy(inputs), weights).transpose(0, 1)


@kernel
def _write(
    our_terms: Floats,
    their_terms: Floats,
    our_factors: Floats,
    their_factors: Floats,
    anaphors: Ints,
    antecedents: Ints,
    features: Floats,
    inputs: Floats,
    hidden: Floats,
) -> None:
    for head in range(len(hidden)):
        for pair in range(len(features)):
            i, j = anaphors[pair], antecedents[pair]
            ours, theirs, out = our_terms[i, head], their_terms[j, head], hidden[head, pair]
            for d in range(len(ours)):
                out[d] = ours[d] + theirs[d]
            ours, theirs, out = our_factors[i, head], their_factors[j, head], inputs[head, pair]
            for d in range(len(ours)):
                out[d] = ours[d] * theirs[d]
            own, out = features[pair], out[len(ours) :]
            for d in range(len(own)):
                out[d] = own[d]
