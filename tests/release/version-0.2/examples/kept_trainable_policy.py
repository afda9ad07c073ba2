"""A trainable policy with its own pooling.

clustercoref train --policy trainable_policy.Pooled
clustercoref train --policy.pooling trainable_policy.SoftMaximum
"""

import torch
from torch import Tensor, nn

from clustercoref import Document, Span
from clustercoref.agents import BatchPolicy, PairNetwork, PairVectors, Pooling
from clustercoref.envs import Links, Offers


class SoftMaximum(Pooling):
    """Near the maximum when the temperature is low, but many good pairs count for more than one."""

    def __init__(self, temperature: float = 1.0) -> None:
        super().__init__()
        self.temperature = temperature

    def pool(self, vectors: Tensor) -> Tensor:  # [pairs, size] -> [size]
        return (vectors / self.temperature).logsumexp(0) * self.temperature


class Pooled(BatchPolicy, nn.Module):
    max_candidates = 8

    def __init__(self, pairs: PairNetwork, temperature: float = 1.0) -> None:
        super().__init__()
        self.pairs = pairs  # `--init RUN` fills it from a saved ranker
        self.pooling = SoftMaximum(temperature)
        # The last entry of a pair's vector is the ranker's score, so start by reading that.
        self.weights = nn.Parameter(torch.eye(pairs.size)[-1].clone())

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        return self.pairs(document, mentions)

    def links_of(self, vectors: PairVectors) -> Links:
        return vectors.links()

    def scores(self, vectors: PairVectors, offers: Offers) -> Tensor:
        passing, merges = vectors.passing(offers), vectors.pooled(offers, self.pooling)
        return torch.cat([passing[:, None], merges], dim=1) @ self.weights  # [games, actions]
