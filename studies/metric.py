"""Does optimising the metric beat imitating the gold? Run learners.yaml first.

It trains that sweep's runs further on whole episodes' CoNLL F1, and tries beam search.

python studies/metric.py
"""

from itertools import product

import torch
from intervals import counts_of, figures, print_table

from clustercoref import load_corpus
from clustercoref.agents import BatchPolicy
from clustercoref.experiments import load_config, load_policy, train

SYSTEMS, SEEDS, BEAM = ("ranker", "agent"), range(3), 8
ON_RETURNS = {
    "learner": "GroupPolicyGradient",
    "learner.gamma": 1,
    "learner.scale": "document",
    "learner.entropy_weight": 0,
    "reward": "conll",
    "policy.pairs.dropout": 0.5,  # so that it makes mistakes on its training text
    "rate_factors": {"pairs": 0.05},
    "documents_per_update": 4,
    "epochs": 2,
    "best_among": "learner",
}


def source(system: str, seed: int) -> str:
    return f"runs/learners/{system}-search_seed={seed}"


def trained_on_returns(system: str, seed: int) -> BatchPolicy:
    config = load_config(
        "litbank-gold-all-pairs", ON_RETURNS | {"start_from": source(system, seed), "seed": seed}
    )
    return train(config, f"runs/metric/{system}_seed={seed}", resume=True).policy


if __name__ == "__main__":
    torch.set_num_threads(1)
    before = [[load_policy(source(system, seed)) for seed in SEEDS] for system in SYSTEMS]
    after = [[trained_on_returns(system, seed) for seed in SEEDS] for system in SYSTEMS]
    ways = {
        f"with a beam of {BEAM}": (before, BEAM),
        "then trained on CoNLL returns": (after, 1),
    }
    rows = {}
    for split, (name, (systems, beam)) in product(("dev", "test"), ways.items()):
        gold = load_corpus("litbank", split)
        counts = ([counts_of(policy, gold, beam) for policy in of] for of in systems)
        rows[f"{split}: {name}"] = figures(*counts)
    print_table("split and method", rows)
