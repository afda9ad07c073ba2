"""The same layer for each of several heads, in one matrix product.

A head is a whole network over the encoder's output. Heads share no weight and each has a loss of
its own, so they make different mistakes, and the mean of their scores makes fewer.
"""

import torch
from torch import Tensor, nn

MOST_HEADS = 64


class HeadsLinear(nn.Linear):
    """From [rows, heads, inputs] to [rows, heads, outputs]."""

    def __init__(self, heads: int, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__(inputs, heads * outputs, bias)
        self.heads = heads

    def forward(self, rows: Tensor) -> Tensor:
        if self.heads == 1:
            return super().forward(rows)
        by_head, weights = rows.transpose(0, 1), self.weight.unflatten(0, (self.heads, -1)).mT
        if self.bias is None:
            return (by_head @ weights).transpose(0, 1)
        return torch.baddbmm(self.bias.view(self.heads, 1, -1), by_head, weights).transpose(0, 1)


def score_entries(heads: int) -> int:
    """How many of the last entries of r_m are scores: each head's and, of several, their mean."""
    return heads + (heads > 1)


def for_each_head(rows: Tensor, heads: int) -> Tensor:
    """From [rows, size] to [rows, heads, size], without a copy."""
    return rows[:, None].expand(-1, heads, -1)
