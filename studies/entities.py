"""Do entity vectors, or play for the expected reward, widen the agent's lead on books?

Gold mentions, singletons kept, one seed. The three systems share their supervised epochs.

python studies/entities.py openboek    # or fr-litbank
"""

import sys
from pathlib import Path
from typing import Any

import torch
from intervals import counts_of, figures, print_table
from torch import Tensor, nn

from clustercoref import Document, Span, load_corpus
from clustercoref.agents import (
    ClarkManning,
    Expectation,
    MentionRanker,
    PairNetwork,
    PairVectors,
    SummingPooling,
)
from clustercoref.envs import Offers
from clustercoref.experiments import load_config, load_policy, train

SETTINGS = {"policy.pairs.encoder.layers": [5, 7, 9], "best_among": "learner"}
SIZE = 32


class EntityAgent(ClarkManning):
    """It adds what the clusters' vectors say to u^T r_c. A gate mixes two vectors into one."""

    def __init__(self, pairs: PairNetwork) -> None:
        super().__init__(pairs, SummingPooling(), max_candidates=16)
        self.first, self.gate = nn.Linear(pairs.mention_size, SIZE), nn.Linear(2 * SIZE, SIZE)
        self.match, self.matched = nn.Linear(3 * SIZE, SIZE), nn.Linear(SIZE, 1, bias=False)
        nn.init.zeros_(self.matched.weight)

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        vectors = self.pairs.mention_vectors(document, mentions)
        encoded: Any = self.pairs.pair_vectors(document, mentions, vectors)
        encoded.entities = self.first(vectors).tanh()
        return encoded

    def first_entities(self, encoded: Any) -> Tensor:
        return encoded.entities

    def merge_entities(self, encoded: PairVectors, left: Tensor, right: Tensor) -> Tensor:
        return right.lerp(left, (self.gate(torch.cat([left, right], dim=1)) - 1).sigmoid())

    def scores(self, encoded: PairVectors, offers: Offers) -> Tensor:
        left, right = offers.entities
        hidden = self.match(torch.cat([left, right, left * right], dim=2)).relu()
        merges = 4 * self.matched(hidden)[..., 0]  # the agent's gain on its cluster features
        return super().scores(encoded, offers) + nn.functional.pad(merges, (1, 0))


def main(corpus: str) -> None:
    runs = Path("runs/entities", corpus)
    agent: Any = train(load_config(corpus, SETTINGS), runs / "agent", resume=True).policy
    config = load_config(corpus, SETTINGS | {"pretrain_epochs": 0})

    def continued(name: str, make: Any) -> Any:
        torch.manual_seed(0)
        start: Any = load_policy(runs / "agent", weights="pretrained")
        return train(config, runs / name, resume=True, policy=make(start.pairs)).policy

    ranker = continued("ranker", lambda pairs: MentionRanker(pairs, max_candidates=16))
    with_vectors, rows = continued("entities", EntityAgent), {}
    for split in ("dev", "test"):
        gold, agent.expectation = load_corpus(corpus, split), None
        baseline = [counts_of(ranker, gold)]
        rows[f"{split}: greedy play"] = figures(baseline, [counts_of(agent, gold)])
        rows[f"{split}: with entity vectors"] = figures(baseline, [counts_of(with_vectors, gold)])
        agent.expectation = Expectation()
        rows[f"{split}: for the expected reward"] = figures(baseline, [counts_of(agent, gold)])
    print_table(corpus, rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(sys.argv[1])
