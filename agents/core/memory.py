"""The states of a recurrent policy, which has one for each game."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.envs import Episodes, Offers
from clustercoref.envs.core.dynamics import Ints


def give_memory(
    episodes: Episodes, policy: BatchPolicy, encodings: Sequence[Any], encoded: Any
) -> None:
    """From here on the games and their forks carry it. `encoded` is the encodings as one."""
    games = episodes._games
    games._memory = first_memories(policy, encodings, len(games) // len(encodings))
    if games._memory is not None:
        games._remember = partial(next_memories, policy, encoded)
        episodes.offers = games.offers


def first_memories(policy: BatchPolicy, encodings: Sequence[Any], games: int) -> Any:
    memories = [policy.first_memory(encoded) for encoded in encodings]
    if memories[0] is None:
        return None
    import torch

    return torch.stack(memories).repeat_interleave(games, dim=0)


def next_memories(policy: BatchPolicy, encoded: Any, offers: Offers, actions: Ints) -> Any:
    if offers.memory is None:
        return None
    if (live := ~offers.done).all():
        return policy.remember(encoded, offers, actions)
    memory = offers.memory.clone()
    if live.any():
        memory[live] = policy.remember(encoded, offers[live], actions[live])
    return memory
