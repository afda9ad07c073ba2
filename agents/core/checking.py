"""Tells a policy's author what is wrong with it, before a long run does."""

from collections.abc import Iterable

import numpy as np

from clustercoref.agents.core.encoding import encode_document
from clustercoref.agents.core.loop import roll_out, sampler
from clustercoref.agents.core.model import check_weights_are_reachable, evaluating, has_weights
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.replay import replayed_scores
from clustercoref.agents.core.rollouts import Rollouts
from clustercoref.agents.core.scores import checked_scores
from clustercoref.corpora import load_corpus
from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.formats import parse_brackets


def check_policy(policy: BatchPolicy, documents: Iterable[Document] | None = None) -> None:
    """Raise an InputError that names the policy's first fault. Its weights are left as they were.

    It plays the documents, by default a few of the sample's and two with nothing to merge.
    """
    if not isinstance(policy, BatchPolicy):
        raise InputError(f"expected an instance of a subclass of BatchPolicy, not {policy!r}")
    check_weights_are_reachable(policy)
    if documents is None:
        tiny = map(parse_brackets, ["#document empty\nYes .", "#document single\n[Ann]1 left ."])
        documents = [*load_corpus("sample")[:3], *tiny]
    draw = sampler(np.random.default_rng(0))
    for document in documents:
        with evaluating(policy):
            encoded = encode_document(policy, document, "gold")
            played = roll_out(
                [encoded], 1, lambda o, _: draw(o, np.where(o.action_mask, 0, -np.inf))
            )
            if played.moves:
                _check_batch(played)
                _check_gradients(played)
                _check_merging(played)


def _check_batch(played: Rollouts) -> None:
    policy, document, *_ = played.documents[0]
    together = checked_scores(policy, replayed_scores(played), played.offers)
    for number, (move, row) in enumerate(zip(played.moves, together, strict=True), start=1):
        # Loose enough for a CPU that multiplies matrices in bfloat16.
        if not np.allclose(row, move.scores[0], rtol=0.01, atol=0.01):
            raise InputError(
                f"{type(policy).__name__}.scores of many rows disagree with those of one at step "
                f"{number} of {document.id!r}: {row.round(3)} against {move.scores[0].round(3)}. "
                "A score must depend only on its own state and on the document's encoding"
            )


def _check_merging(played: Rollouts) -> None:
    policy, _, _, encoded = played.documents[0]
    if (first := policy.first_entities(encoded)) is None or not first.is_floating_point():
        return
    import torch

    name = f"{type(policy).__name__}.merge_entities"
    left, right = first[1:9].detach().clone(), first[:-1][:8].detach().clone()
    with torch.enable_grad():
        together = policy.merge_entities(encoded, left.requires_grad_(), right.requires_grad_())
    pairs = zip(left.split(1), right.split(1), strict=True)
    apart = torch.cat([policy.merge_entities(encoded, *pair) for pair in pairs])
    if not torch.allclose(together, apart, rtol=0.01, atol=0.01):
        raise InputError(f"{name} of many rows disagrees with that of one; rows must not interact")
    if has_weights(policy) and not together.requires_grad:
        raise InputError(f"no gradient passes through {name}; use torch operations alone")


def _check_gradients(played: Rollouts) -> None:
    policy, document, *_ = played.documents[0]
    if not has_weights(policy):
        return
    import torch

    from clustercoref.agents.learners.rescoring import rescore
    from clustercoref.agents.learners.terms import log_probabilities

    name, weights = type(policy).__name__, [p for p in policy.parameters() if p.requires_grad]
    # cuDNN gives a recurrent layer no gradient outside training.
    recurrent = torch.nn.ModuleList(m for m in policy.modules() if isinstance(m, torch.nn.RNNBase))
    try:
        with torch.enable_grad():
            recurrent.train()
            loss = log_probabilities(rescore(played, encode_again=True), played).mean()
            found = (
                torch.autograd.grad(loss, weights, allow_unused=True) if loss.requires_grad else ()
            )
    finally:
        recurrent.eval()
    gradients = [gradient for gradient in found if gradient is not None]
    if not all(gradient.isfinite().all() for gradient in gradients):
        raise InputError(f"{name} has a NaN or infinite gradient on {document.id!r}")
    if not any(gradient.any() for gradient in gradients):
        raise InputError(
            f"no gradient reaches {name}'s parameters from its scores. Compute them with torch "
            "operations alone: no .item(), .detach(), torch.tensor([...]) or numpy on the way"
        )
