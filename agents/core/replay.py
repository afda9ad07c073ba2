"""Scoring all steps of played games again, in one call of the policy."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from clustercoref.agents.core.loop import joined
from clustercoref.agents.core.memory import first_memories, next_memories
from clustercoref.agents.core.rollouts import Rollouts


def replayed_scores(played: Rollouts, encodings: Sequence[Any] | None = None) -> Any:
    """The policy's scores of `played.offers`: by default, from the encodings that were played."""
    policy, offers = played.documents[0].policy, played.offers
    encoded = played.encoded if encodings is None else joined(policy, encodings)
    encodings = encodings or [document.encoded for document in played.documents]
    games = len(played.episodes) // len(encodings)
    if (memory := first_memories(policy, encodings, games)) is not None:
        import torch

        memories, remember = [memory], partial(next_memories, policy, encoded)
        for move in played.moves[:-1]:
            shown = replace(move.offers, memory=memories[-1], _remember=remember)
            memories.append(remember(shown, move.actions))
        memory = torch.cat(memories)[torch.tensor(played.live.ravel())]
        offers = replace(offers, memory=memory, _remember=remember)
    return policy.scores(encoded, offers)
