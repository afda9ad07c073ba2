"""Tells a policy's author what is wrong with it, before a long run does."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clustercoref.agents.playing.policy import Policy, check_weights_are_reachable, has_weights
from clustercoref.agents.playing.runner import Playthrough, Scores, checked_scores, evaluating, play
from clustercoref.corpora import load_corpus
from clustercoref.document import Document
from clustercoref.envs import Episode
from clustercoref.errors import InputError
from clustercoref.formats import parse_brackets


def check_policy(policy: Policy, documents: Iterable[Document] | None = None) -> None:
    """Raise an InputError that names the policy's first fault. Its weights are left as they were.

    It plays the documents, by default a few of the sample's and two with nothing to merge.
    """
    if not isinstance(policy, Policy):
        raise InputError(f"expected an instance of a subclass of Policy, not {policy!r}")
    check_weights_are_reachable(policy)
    if documents is None:
        tiny = map(parse_brackets, ["#document empty\nYes .", "#document single\n[Ann]1 left ."])
        documents = [*load_corpus("sample")[:3], *tiny]
    random = np.random.default_rng(0)

    def wander(episode: Episode, scores: Scores) -> int:
        return int(random.integers(len(scores)))

    for document in documents:
        with evaluating(policy):
            played = play(policy, document, choose=wander)
            if played.steps:
                _check_batch(policy, played)
                if has_weights(policy):
                    _check_gradients(policy, played)


def _check_batch(policy: Policy, played: Playthrough) -> None:
    name, rows = type(policy).__name__, list(policy.episode_scores(played.states))
    if len(rows) != len(played.steps):
        raise InputError(
            f"{name}.episode_scores gave {len(rows)} rows for {len(played.steps)} states"
        )
    for number, (step, row) in enumerate(zip(played.steps, rows, strict=True), start=1):
        scores = checked_scores(policy, step.state, row, method="episode_scores")
        # Loose enough for a CPU that multiplies matrices in bfloat16.
        if not np.allclose(scores, step.scores, rtol=0.01, atol=0.01):
            raise InputError(
                f"{name}.episode_scores disagrees with action_scores at step {number} of "
                f"{step.state.document.id!r}: {scores.round(3)} against {step.scores.round(3)}. "
                "Both must depend only on the state and on what `prepare` kept"
            )


def _check_gradients(policy: Any, played: Playthrough) -> None:
    import torch

    from clustercoref.agents.learners.terms import log_probabilities, score_matrix

    name, state = type(policy).__name__, played.episode.state
    weights = [parameter for parameter in policy.parameters() if parameter.requires_grad]
    with torch.enable_grad():
        policy.prepare(state.document, state.mentions)
        loss = log_probabilities(score_matrix(policy, played.states), played).mean()
        found = torch.autograd.grad(loss, weights, allow_unused=True) if loss.requires_grad else ()
    gradients = [gradient for gradient in found if gradient is not None]
    if not all(gradient.isfinite().all() for gradient in gradients):
        raise InputError(f"{name} has a NaN or infinite gradient on {state.document.id!r}")
    if not any(gradient.any() for gradient in gradients):
        raise InputError(
            f"no gradient reaches {name}'s parameters from its scores. Compute them with torch "
            "operations alone: no .item(), .detach(), torch.tensor([...]) or numpy on the way"
        )
