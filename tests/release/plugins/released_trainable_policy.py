"""A trainable policy with its own pooling.

clustercoref train --policy trainable_policy.Pooled
clustercoref train --policy.pooling trainable_policy.SoftMaximum
"""

import torch
from torch import Tensor, nn

from clustercoref import Document, Span
from clustercoref.agents import PairNetwork, Policy, Pooling
from clustercoref.envs import Links, State


class SoftMaximum(Pooling):
    """Near the maximum when the temperature is low, but many good pairs count for more than one."""

    def __init__(self, temperature: float = 1.0) -> None:
        super().__init__()
        self.temperature = temperature

    def pool(self, vectors: Tensor) -> Tensor:  # [pairs, size] -> [size]
        return (vectors / self.temperature).logsumexp(0) * self.temperature


class Pooled(Policy, nn.Module):
    max_candidates = 8

    def __init__(self, pairs: PairNetwork, temperature: float = 1.0) -> None:
        super().__init__()
        self.pairs = pairs  # `--init RUN` fills it from a saved ranker
        self.pooling = SoftMaximum(temperature)
        # The last entry of a pair's vector is the ranker's score, so start by reading that.
        self.weights = nn.Parameter(torch.eye(pairs.size)[-1].clone())

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> Links:
        self.vectors = self.pairs(document, mentions)
        return self.vectors.links()

    def action_scores(self, state: State) -> Tensor:
        passing = self.vectors.alone[state.links[0].anaphor]
        merges = self.pooling(*self.vectors.across(state.candidates))
        return torch.vstack([passing, merges]) @ self.weights
