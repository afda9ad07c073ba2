"""A learned vector for each cluster, which is evidence that no single pair of mentions holds."""

import torch
from torch import Tensor, nn


class EntityNetwork(nn.Module):
    """A mention's vector starts its cluster's, and a gate mixes two clusters' into one."""

    def __init__(self, mention_size: int, size: int) -> None:
        super().__init__()
        self.from_mention = nn.Linear(mention_size, size)
        self.gate, self.match = nn.Linear(2 * size, size), nn.Linear(3 * size, size)

    def first(self, mentions: Tensor) -> Tensor:
        return torch.tanh(self.from_mention(mentions))

    def merge(self, left: Tensor, right: Tensor) -> Tensor:
        """At first the antecedent's cluster, which is mostly the larger, keeps three quarters."""
        return right.lerp(left, (self.gate(torch.cat([left, right], dim=1)) - 1).sigmoid())

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """How well two clusters match: [..., size]."""
        return torch.relu(self.match(torch.cat([left, right, left * right], dim=-1)))
