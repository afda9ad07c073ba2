"""Do entity vectors, or play for the expected reward, widen the agent's lead on books?

Gold mentions, singletons kept, one seed. The systems share their supervised epochs.

python studies/entities.py openboek [SEED]    # or fr-litbank
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from intervals import table
from length import with_best_bias

from clustercoref import load_corpus
from clustercoref.agents import Expectation
from clustercoref.experiments import evaluate, load_config, load_policy, train

SPLITS, BIASES = ("dev", "test"), (0, -1, -2)
SETTINGS = {"policy.pairs.encoder.layers": [5, 7, 9], "policy.pairs.attention": True}
SUPERVISED = {"learner": "Supervised", "pretrain_epochs": 0, "epochs": 2, "documents_per_update": 1}
SYSTEMS: dict[str, dict[str, Any]] = {
    "ranker": {"policy": "MentionRanker"},
    "agent": {},
    "entity-vectors": {"policy.entity_size": 32},
}


def policies(corpus: str, seed: int) -> Iterator[tuple[str, Any]]:
    def trained(name: str, settings: dict[str, Any]) -> Path:
        config = load_config(corpus, {"seed": seed, "best_among": "learner"} | settings | SETTINGS)
        return train(config, Path("runs/entities", corpus, f"{name}-{seed}"), resume=True).folder

    further = {"init": str(trained("supervised", SUPERVISED)), "pretrain_epochs": 0, "epochs": 3}
    for name, settings in SYSTEMS.items():
        policy: Any = load_policy(trained(name, settings | further))
        yield name, with_best_bias(policy, load_corpus(corpus, "dev"), BIASES)
        if name == "agent":
            policy.expectation = Expectation(reward="b3")
            yield "expected-reward", policy


def main(corpus: str, seed: str = "0") -> None:
    splits = [load_corpus(corpus, split) for split in SPLITS]
    rows = [
        [
            name,
            f"{policy.pass_bias}",
            *(f"{100 * evaluate(policy, s).scores.conll:.2f}" for s in splits),
        ]
        for name, policy in policies(corpus, int(seed))
    ]
    table([corpus, "pass bias", *SPLITS], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(*sys.argv[1:])
