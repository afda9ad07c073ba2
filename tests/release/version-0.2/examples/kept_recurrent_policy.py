"""A recurrent policy, trained from rewards alone with three seeds, and compared with the agent.

python recurrent_policy.py
"""

import torch
from torch import nn

from clustercoref.agents import BatchPolicy, GroupPolicyGradient, PairNetwork
from clustercoref.experiments import compare, load_config, train


class Salience(BatchPolicy, nn.Module):
    """Its memory follows what was mentioned lately, and adds to each link's score."""

    max_candidates = 8

    def __init__(self, size=16):
        super().__init__()
        self.pairs = PairNetwork(mention_size=64, product_size=16, hidden_size=64, size=32)
        self.cell, self.recall = nn.GRUCell(2 * 64, size), nn.Linear(size, 64)
        self.from_clusters = nn.Linear(32, 1)

    def encode(self, document, mentions):
        vectors = self.pairs.mention_vectors(document, mentions)
        return vectors, self.pairs.pair_vectors(document, mentions, vectors)

    def links_of(self, encoded):
        return encoded[1].links()

    def first_memory(self, encoded):
        return self.recall.weight.new_zeros(self.cell.hidden_size)

    def scores(self, encoded, offers):
        mentions, pairs = encoded
        antecedents = mentions[self.pairs.tensor(offers.antecedents)]  # [rows, width, 64]
        salience = (antecedents * self.recall(offers.memory)[:, None]).mean(2)
        clusters = self.from_clusters(self.pairs.tensor(offers.cluster_features))[..., 0]
        merges = pairs.linked(offers)[..., -1] + salience + clusters
        return torch.cat([pairs.passing(offers)[:, -1:], merges], dim=1)

    def remember(self, encoded, offers, actions):
        mentions, anaphors = encoded[0], offers.anaphors[:, 0]
        joined = offers.antecedents[range(len(offers)), actions - 1]
        partners = joined * (actions > 0) + anaphors * (actions == 0)  # itself, after a pass
        seen = [mentions[self.pairs.tensor(indices)] for indices in (anaphors, partners)]
        return self.cell(torch.cat(seen, dim=1), offers.memory)


def study(seeds=(0, 1, 2), epochs=12):
    runs = []
    for seed in seeds:
        settings = {"seed": seed, "pretrain_epochs": 0, "epochs": epochs, "learning_rate": 0.003}
        torch.manual_seed(seed)  # for the first weights of a policy that is made here
        for label, policy in {"agent": None, "salience": Salience()}.items():
            config = load_config("sample", settings | {"label": label})
            folder = f"runs/recurrent/{label}-{seed}"
            runs.append(train(config, folder, policy=policy, learner=GroupPolicyGradient()))
    return compare(runs, baseline="agent")


if __name__ == "__main__":
    print(study())
