"""The states of a recurrent policy, which has one for each game."""

from collections.abc import Sequence
from typing import Any

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.envs import Offers
from clustercoref.envs.core.dynamics import Ints


def first_memories(policy: BatchPolicy, encodings: Sequence[Any], games: int) -> Any:
    memories = [policy.first_memory(encoded) for encoded in encodings]
    if memories[0] is None:
        return None
    import torch

    return torch.stack(memories).repeat_interleave(games, dim=0)


def next_memories(policy: BatchPolicy, encoded: Any, offers: Offers, actions: Ints) -> Any:
    if offers.memory is None:
        return None
    if (live := offers.counts > 0).all():
        return policy.remember(encoded, offers, actions)
    memory = offers.memory.clone()
    memory[live] = policy.remember(encoded, offers[live], actions[live])
    return memory
