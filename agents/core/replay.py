"""Scoring all steps of played games again, in one call of the policy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from clustercoref.agents.core.loop import joined
from clustercoref.agents.core.memory import carrier_for
from clustercoref.agents.core.rollouts import Rollouts


def replayed_scores(played: Rollouts, encodings: Sequence[Any] | None = None) -> Any:
    """The policy's scores of `played.offers`: by default, from the encodings that were played."""
    policy, offers = played.documents[0].policy, played.offers
    encoded = played.encoded if encodings is None else joined(policy, encodings)
    documents = played.documents
    if encodings is not None:
        documents = [d._replace(encoded=new) for d, new in zip(documents, encodings, strict=True)]
    carrier, memory = carrier_for(documents, encoded, played.episodes.offers)
    if carrier is None:
        return policy.scores(encoded, offers)
    if memory is not None:
        import torch

        memories = [memory]
        for move in played.moves[:-1]:
            shown = replace(move.offers, memory=memories[-1], _carrier=carrier)
            memories.append(carrier.remember(shown, move.actions))
        memory = torch.cat(memories)[torch.tensor(played.live.ravel())]
    return policy.scores(encoded, replace(offers, memory=memory, _carrier=carrier))
