"""A policy whose clusters carry learned vectors, which a GRU merges.

clustercoref train --policy entity_gru.EntityGru --label gru --out runs/gru
clustercoref train --out runs/gru --resume --epochs 8
clustercoref train --label agent --out runs/agent --epochs 8
clustercoref compare runs/agent runs/gru --baseline agent
"""

import torch
from torch import nn

from clustercoref.agents import BatchPolicy, PairNetwork


class EntityGru(BatchPolicy, nn.Module):
    """A merge scores as its link does, plus what the two clusters' vectors say."""

    trains_in_pieces = True

    def __init__(self, pairs: PairNetwork, size: int = 32):
        super().__init__()
        self.pairs, self.cell = pairs, nn.GRUCell(size, size)
        self.first = nn.Linear(pairs.mention_size, size)
        self.match = nn.Sequential(nn.Linear(3 * size, size), nn.ReLU(), nn.Linear(size, 1))

    def encode(self, document, mentions):
        vectors = self.pairs.mention_vectors(document, mentions)
        return vectors, self.pairs.pair_vectors(document, mentions, vectors)

    def links_of(self, encoded):
        return encoded[1].links()

    def first_entities(self, encoded):
        return self.first(encoded[0]).tanh()

    def merge_entities(self, encoded, left, right):
        return self.cell(left, right)  # the anaphor's cluster is the input

    def scores(self, encoded, offers):
        pairs, (left, right) = encoded[1], offers.entities  # two of [rows, width, size]
        match = self.match(torch.cat([left, right, left * right], dim=2))[..., 0]
        merges = pairs.linked(offers)[..., -1] + match
        return torch.cat([pairs.passing(offers)[:, -1:], merges], dim=1)
