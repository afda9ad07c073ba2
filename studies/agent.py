"""What each idea of the preset `litbank` is worth: fold 0, predicted mentions, singletons kept.

It trains whatever is not trained yet, and prints the tables as Markdown. Arguments choose some.

python studies/agent.py [lead] [ablations] [calibration] [rewards]
"""

import sys
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from intervals import BySeed, counts_of, figures, print_table, table

from clustercoref import load_corpus
from clustercoref.agents import ClarkManning, Expectation, MentionRanker, PairNetwork, Resolver
from clustercoref.agents.core.drawing import agreement
from clustercoref.agents.core.oracle import entities_of
from clustercoref.experiments import evaluate, load_config, load_policy, train
from clustercoref.metrics import Scores

RUNS, SEEDS = Path("runs"), range(3)
DRAWS = load_config("litbank").draws
VARIANTS: dict[str, dict[str, Any]] = {
    "litbank": {},
    "litbank-one-head": {"policy.pairs.heads": 1, "detector.heads": 1},
    "litbank-plain": {"policy.pairs.attention": False, "policy.pairs.dialogue": False},
}
THRESHOLDS, PASS_BIASES = (0.4, 0.5, 0.6), (-0.5, 0.0, 0.5, 1.0, 1.5)
BINS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1.01)


@cache
def run_of(name: str, seed: int) -> Path:
    config = load_config("litbank", {"seed": seed, **VARIANTS[name]})
    return train(config, RUNS / f"{name}-{seed}", resume=True).folder


def agent(seed: int) -> Any:
    return load_policy(run_of("litbank", seed))


def ranker(seed: int) -> Any:
    """It goes on from the agent's supervised epochs, so that the two differ by no luck in those."""
    start: Any = load_policy(run_of("litbank", seed), weights="pretrained")
    config = load_config("litbank-ranker", {"seed": seed, "pretrain_epochs": 0, "detector": None})
    policy: Any = MentionRanker(start.pairs)
    policy.detector, start.detector.threshold = start.detector, 0.5
    return train(config, RUNS / f"litbank-ranker-{seed}", resume=True, policy=policy).policy


def scored(policy: Callable[[int], Any], split: str, **settings: Any) -> BySeed:
    """The settings are the policy's attributes, or its detector's threshold."""
    by_seed = []
    for one in map(policy, SEEDS):
        for name, value in settings.items():
            setattr(one.detector if name == "threshold" else one, name, value)
        by_seed.append(counts_of(one, load_corpus("litbank", split)))
    return by_seed


def mean_f1(by_seed: BySeed) -> float:
    return float(np.mean([100 * Scores.of(counts, "keep").conll for counts in by_seed]))


@cache
def tuned_ranker() -> tuple[dict[str, Any], BySeed]:
    """The threshold that is best on dev, with the pass bias that is best then, and their scores."""

    @cache
    def on_dev(threshold: float, pass_bias: float) -> BySeed:
        found = scored(ranker, "dev", threshold=threshold, pass_bias=pass_bias)
        print(f"ranker at {threshold}, {pass_bias}: {mean_f1(found):.2f}", file=sys.stderr)
        return found

    threshold = max(THRESHOLDS, key=lambda threshold: mean_f1(on_dev(threshold, 0.0)))
    bias = max(PASS_BIASES, key=lambda bias: mean_f1(on_dev(threshold, bias)))
    return {"threshold": threshold, "pass_bias": bias}, on_dev(threshold, bias)


@cache
def agent_on_dev() -> BySeed:
    return scored(agent, "dev")


def lead() -> None:
    settings, on_dev = tuned_ranker()
    on_test = figures(scored(ranker, "test", **settings), scored(agent, "test"))
    print_table("split", {"dev": figures(on_dev, agent_on_dev()), "test": on_test})


def ablations() -> None:
    whole, (settings, _) = agent_on_dev(), tuned_ranker()
    one_head = load_policy(run_of("litbank-one-head", 0))
    others = {
        "greedy play": scored(agent, "dev", expectation=None),
        "half as many draws": scored(agent, "dev", expectation=Expectation(DRAWS // 2)),
        "play for the expected B³": scored(agent, "dev", expectation=Expectation(DRAWS, "b3")),
        "the ranker's probabilities, without drop": scored(
            ranker, "dev", **settings | {"expectation": Expectation(DRAWS)}
        ),
        "neither attention nor dialogue features": scored(
            lambda seed: load_policy(run_of("litbank-plain", seed)), "dev"
        ),
        "one head, against seed 0": [counts_of(one_head, load_corpus("litbank", "dev"))],
    }
    rows = ([name, *figures(whole[: len(found)], found)[1:]] for name, found in others.items())
    table(["the agent with", "dev", "difference", "95% interval"], rows)


def calibration() -> None:
    """A mention is right if it is of the gold entity that has most of its cluster's mentions."""
    documents, chances, right = load_corpus("litbank", "test"), [], []
    predictions = Resolver(agent(0)).predict(documents, singletons=True)
    for gold, prediction in zip(documents, predictions, strict=True):
        clusters = enumerate(prediction.clusters)
        found = sorted((m.tokens, k, m.probability) for k, cluster in clusters for m in cluster)
        spans, labels, probabilities = zip(*found, strict=True)
        chances += probabilities
        right += agreement(np.array(labels), entities_of(gold.clusters, spans)[None]).tolist()
    p, y, rows, error = np.array(chances), np.array(right), [], 0.0
    for low, high in pairwise(BINS):
        own = (low <= p) & (p < high)
        error += abs(p[own].sum() - y[own].sum()) / len(p)
        rows.append([f"{low}", f"{own.sum():,}", f"{p[own].mean():.2f}", f"{y[own].mean():.2f}"])
    table(["probability from", "mentions", "mean probability", "share right"], rows)
    print(f"\nexpected calibration error: {error:.3f}")


def rewards() -> None:
    """An agent with random weights learns the game with drop over the one-head run's detector."""
    supervised: Any = load_policy(run_of("litbank-one-head", 0))
    config, its = load_config("litbank-gold-rl", {"epochs": 12}), supervised.pairs
    encoder = its.encoder.for_detector()
    torch.manual_seed(0)
    torch.nn.init.zeros_(encoder.mix)
    pairs = PairNetwork(
        encoder,
        gradient_share=0.1,
        all_pairs_up_to=0,
        nearest=its.nearest,
        dialogue=True,
        attention=True,
    )
    policy: Any = ClarkManning(pairs, drop=True, drop_bias=supervised.drop_bias)
    policy.detector = supervised.detector.requires_grad_(False)
    policy = train(config, RUNS / "litbank-rewards", resume=True, policy=policy).policy
    rows = []
    for name, one in {"with supervision": supervised, "from rewards alone": policy}.items():
        one.expectation = None
        found = (evaluate(one, load_corpus("litbank", split)) for split in ("dev", "test"))
        rows.append([name, *(f"{100 * result.scores.conll:.2f}" for result in found)])
    table(["one head, greedy play", "dev", "test"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (lead, ablations, calibration, rewards)}
    for name in sys.argv[1:] or parts:
        parts[name]()
