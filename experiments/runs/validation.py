"""Scoring a policy on the dev split while it trains."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from clustercoref.agents import evaluating
from clustercoref.agents.core.model import Tunable
from clustercoref.agents.core.rollouts import counting_actions
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.experiments.runs.parts import Parts
from clustercoref.features.mentions import Ints

_COLLAPSED, _FEWEST_STEPS = 0.99, 20


def validate(config: Config, parts: Parts, choose_thresholds: bool = True) -> dict[str, Any]:
    """The entries that a scoring adds to the history."""
    policy, dev, singletons = parts.policy, parts.splits.dev, config.data.singletons or "keep"
    if choose_thresholds and isinstance(policy, Tunable):
        with evaluating(policy):
            policy.tune(dev, singletons)
    with counting_actions() as counted:
        # `train` has already settled which documents are fit for dev.
        result = evaluate(policy, dev, singletons, allow_seen=True, unlabelled="score")
        figures = {"dev": result.as_dict()}
    return figures | _collapse_in(counted)


def _collapse_in(counted: Sequence[Ints]) -> dict[str, Any]:
    """The action that nearly all steps took, if there is one."""
    counts = list(map(sum, zip_longest(*counted, fillvalue=0)))
    collapsed = sum(counts) >= _FEWEST_STEPS and max(counts) >= _COLLAPSED * sum(counts)
    return {"collapsed": counts.index(max(counts))} if collapsed else {}
