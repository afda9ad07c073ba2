"""What the first release computed. `pinned/` was recorded from its code, and is never rewritten."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from clustercoref import read_documents
from clustercoref.envs import ClusterMergeEnv

PINNED = Path(__file__).parent / "pinned"
AGENDAS = ("left-to-right", "easy-first", "best-first")
METRICS = ("muc", "b3", "ceafm", "ceafe", "lea", "blanc", "mentions", "conll")
REWARDS = list(product(METRICS, ("keep", "drop")))


def text(copies=1):
    """With speakers. Each copy has the same entities."""
    [one] = read_documents(PINNED / "text.brackets")
    shifts = range(0, copies * len(one.tokens), len(one.tokens))

    def repeated(spans):
        return [(start + shift, end + shift) for shift in shifts for start, end in spans]

    speakers = [("A", "B", "")[n % 3] for n, s in enumerate(one.sentences) for _ in range(*s)]
    return replace(
        one,
        tokens=one.tokens * copies,
        sentences=repeated(one.sentences),
        clusters=map(repeated, one.clusters),
        speakers=speakers * copies,
    )


def episode(agenda, reward, singletons):
    """Seeded play on mentions of which two are missed and two are spurious."""
    document, random = text(), np.random.default_rng(0)
    spans = [*document.mentions[:5], *document.mentions[7:], (3, 4), (6, 7)]
    env = ClusterMergeEnv(
        [document],
        reward=reward,
        singletons=singletons,
        agenda=agenda,
        max_candidates=4,
        links_per_mention=3,
        mentions=lambda _: spans,
    )
    (observation, info), steps = env.reset(seed=0), []
    while links := env.state.links:
        offers = np.zeros((4, 3))
        offers[: len(links)] = links
        step = [offers, observation["features"], env.action_rewards(), info["shaped_score"]]
        action = random.integers(1 + len(links)) * (random.random() < 0.8)
        observation, earned, _, _, info = env.step(action)
        steps.append([*step, earned])
    offers, features, *rewards = map(np.array, zip(*steps, strict=True))
    return offers, features, np.column_stack(rewards)


def worked_example():
    """Four copies of the text with every pair linked both ways, played to pass and to win."""
    env, states = ClusterMergeEnv([text(4)], max_candidates=160), []
    links = [(i, j, j % 7) for i in range(156) for j in range(156) if i != j]
    for choose in (lambda: 0, lambda: env.action_rewards().argmax()):
        env.reset(options={"links": links})
        while env.state.links:
            states.append(env.state)
            env.step(choose())
    return states


@pytest.mark.parametrize("agenda", AGENDAS)
@pytest.mark.parametrize(("reward", "singletons"), REWARDS)
def test_a_seeded_episode_has_the_same_offers_observations_and_rewards(agenda, reward, singletons):
    offers, features, rewards = episode(agenda, reward, singletons)
    with np.load(PINNED / "episodes.npz") as pinned:
        np.testing.assert_allclose(offers, pinned[f"{agenda} offers"], atol=1e-12)
        np.testing.assert_allclose(features, pinned[f"{agenda} features"], atol=1e-6)
        np.testing.assert_allclose(rewards, pinned[f"{agenda} {reward} {singletons}"], atol=1e-9)


def test_each_feature_column_has_the_same_values():
    """A column is pinned by its sum over all merges, plain and weighted by their order."""
    states, pinned = worked_example(), json.loads((PINNED / "features.json").read_text())
    for kind in ("link_features", "cluster_features"):
        rows = np.concatenate([getattr(state, kind) for state in states]).astype(np.float64)
        sums = np.stack([rows.sum(0), np.linspace(0, 1, len(rows)) @ rows], axis=1)
        for found, (name, values) in zip(sums, pinned[kind].items(), strict=True):
            assert found == pytest.approx(values, abs=1e-3, rel=1e-6), name
