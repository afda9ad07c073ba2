"""What the feed-forward and the end-to-end ranker share."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.networks.blocks import Layers
from clustercoref.agents.networks.pair_vectors import tensor_like
from clustercoref.features.mentions import Ints


class PairScorer(nn.Module):
    """Two hidden layers over two mentions' vectors, their product and the pair's features."""

    def __init__(self, mention_size: int, features: int, hidden_size: int) -> None:
        super().__init__()
        self.as_anaphor = nn.Linear(mention_size, hidden_size)
        self.as_antecedent = nn.Linear(mention_size, hidden_size, bias=False)
        self.factor = nn.Linear(mention_size, hidden_size)
        self.from_pair = nn.Linear(hidden_size + features, hidden_size, bias=False)
        self.second = nn.Linear(hidden_size, hidden_size // 2)
        self.score = nn.Linear(hidden_size // 2, 1)

    def forward(self, mentions: Tensor, features: Callable[[Ints, Ints], np.ndarray]) -> Layers:
        """What gives any pairs' scores: [pairs, 1]."""
        terms = self.as_anaphor(mentions), self.as_antecedent(mentions)
        factors = self.factor(mentions)

        def layers(anaphors: Ints, antecedents: Ints) -> Tensor:
            i, j = tensor_like(mentions, anaphors), tensor_like(mentions, antecedents)
            product = factors.index_select(0, i) * factors.index_select(0, j)
            flags = tensor_like(mentions, features(anaphors, antecedents)).float()
            hidden = self.from_pair(torch.cat([product, flags], dim=1))
            hidden += terms[0].index_select(0, i)
            hidden += terms[1].index_select(0, j)
            scores: Tensor = self.score(self.second(hidden.relu_()).relu_())
            return scores

        return layers
