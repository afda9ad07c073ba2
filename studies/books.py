"""The agent's lead over its ranker on books, with gold mentions and singletons kept.

The systems of a seed share their supervised epochs. It trains whatever is not trained yet.

python studies/books.py openboek    # or fr-litbank
"""

import sys
from pathlib import Path
from typing import Any

import torch
from intervals import BySeed, counts_of, figures, table
from length import with_best_bias

from clustercoref import load_corpus
from clustercoref.agents import Expectation
from clustercoref.experiments import load_config, load_policy, train

SPLITS, SEEDS, BIASES = ("dev", "test"), 3, (0, -0.5)
SETTINGS = {"policy.pairs.encoder.layers": [5, 7, 9], "policy.pairs.attention": True}
SUPERVISED = {"learner": "Supervised", "epochs": 2, "documents_per_update": 1}
FURTHER = {"epochs": 6, "documents_per_update": 2}
SYSTEMS: dict[str, dict[str, Any]] = {
    "ranker": {"policy": "MentionRanker"},
    "agent": {},
    "entity-vectors": {"policy.entity_size": 32},
}


def trained(corpus: str, system: str, seed: int) -> Any:
    def run(name: str, settings: dict[str, Any]) -> Path:
        shared = {"seed": seed, "best_among": "learner", "pretrain_epochs": 0}
        config = load_config(corpus, shared | settings | SETTINGS)
        return train(config, Path("runs/books", corpus, f"{name}-{seed}"), resume=True).folder

    start = {"init": str(run("supervised", SUPERVISED))}
    return load_policy(run(system, SYSTEMS[system] | FURTHER | start))


def scored(
    corpus: str, system: str, seeds: int = SEEDS, expectation: Expectation | None = None
) -> list[BySeed]:
    """On each split, with the pass bias that is best on dev."""
    policies = [trained(corpus, system, seed) for seed in range(seeds)]
    for policy in policies:
        policy.expectation = expectation
        with_best_bias(policy, load_corpus(corpus, "dev"), BIASES)
    return [[counts_of(one, load_corpus(corpus, split)) for one in policies] for split in SPLITS]


def main(corpus: str) -> None:
    ranker = scored(corpus, "ranker")
    systems = {
        "agent": scored(corpus, "agent"),
        "agent with draws": scored(corpus, "agent", expectation=Expectation()),
        "agent with entity vectors, seed 0": scored(corpus, "entity-vectors", seeds=1),
    }
    rows = (
        [f"{name}, {split}", *figures(theirs[: len(ours)], ours)]
        for name, found in systems.items()
        for split, theirs, ours in zip(SPLITS, ranker, found, strict=True)
    )
    table([corpus, "ranker", "system", "difference", "95% interval"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(*sys.argv[1:])
