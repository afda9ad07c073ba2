"""Scoring a policy on the dev split while it trains."""

from collections import Counter
from typing import Any

from clustercoref.agents import evaluating
from clustercoref.agents.core.model import Tunable
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.evaluation.scoring import evaluate
from clustercoref.experiments.runs.parts import Parts

_COLLAPSED, _FEWEST_STEPS = 0.99, 20


def validate(config: Config, parts: Parts, choose_thresholds: bool = True) -> dict[str, Any]:
    """The entries that a scoring adds to the history."""
    policy, dev, singletons = parts.policy, parts.splits.dev, config.data.singletons or "keep"
    if choose_thresholds and isinstance(policy, Tunable):
        with evaluating(policy):
            policy.tune(dev, singletons)
    # `train` has already settled which documents are fit for dev.
    result = evaluate(policy, dev, singletons, allow_seen=True, unlabelled="score")
    return {"dev": result.as_dict()} | _collapse_in(Counter(result.actions))


def _collapse_in(actions: Counter[int]) -> dict[str, Any]:
    """The action that nearly all steps took, if there is one."""
    if actions.total() < _FEWEST_STEPS:
        return {}
    [(action, count)] = actions.most_common(1)
    return {"collapsed": action} if count >= _COLLAPSED * actions.total() else {}
