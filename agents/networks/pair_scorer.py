"""What the feed-forward and the end-to-end ranker share."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.traits.features import Flags
from clustercoref.traits.mentions import Ints

_BLOCK = 4096  # pairs at once: few enough to stay in the CPU's cache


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

    def forward(self, mentions: Tensor, features: Callable[[Ints, Ints], Flags]) -> Tensor:
        """[pairs, 1], in the order of `PairVectors.pairs`."""
        ends = np.stack(np.tril_indices(len(mentions), -1))  # [2, pairs]
        anaphors, antecedents = self.as_anaphor(mentions), self.as_antecedent(mentions)
        factors, scores = self.factor(mentions), []
        for block in np.split(ends, range(_BLOCK, ends.shape[1], _BLOCK), axis=1):
            i, j = torch.as_tensor(block, device=mentions.device)
            product = factors.index_select(0, i) * factors.index_select(0, j)
            flags = torch.as_tensor(features(*block), device=mentions.device)
            hidden = self.from_pair(torch.cat([product, flags.float()], dim=1))
            hidden += anaphors.index_select(0, i)
            hidden += antecedents.index_select(0, j)
            scores.append(self.score(self.second(hidden.relu_()).relu_()))
        return torch.cat(scores)
