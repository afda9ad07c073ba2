import torch
from torch import nn

from clustercoref.agents import PairNetwork, Policy, ranking_loss


class BestPair(Policy, nn.Module):
    max_candidates = 8

    def __init__(self, pairs: PairNetwork, hidden: int = 16):
        super().__init__()
        self.pairs = pairs
        self.bonus = nn.Sequential(nn.Linear(32, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def prepare(self, document, mentions):
        self.vectors = self.pairs(document, mentions)
        return self.vectors.links()

    def action_scores(self, state):
        vectors, counts = self.vectors.across(state.candidates)
        best = torch.stack([scores.max() for scores in vectors[:, -1].split(counts.tolist())])
        bonus = self.bonus(self.pairs.tensor(state.cluster_features))[:, 0]
        passing = self.vectors.alone[state.links[0].anaphor, -1:]
        return torch.cat([passing, best + bonus])

    def loss(self, document):
        vectors = self.pairs(document.without_clusters(), document.mentions)
        return ranking_loss(vectors.antecedent_scores(), document)
