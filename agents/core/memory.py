"""What a policy carries through its games: a state for each, and a vector for each cluster."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from clustercoref.agents.core.encoding import EncodedDocument
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.envs import Episodes, Offers
from clustercoref.envs.core.dynamics import Ints
from clustercoref.errors import InputError


class Carrier:
    """Computes `offers.memory` and `offers.entities` from one encoding, for the games of one play.

    A merged cluster's vector is computed when it is first read, in the reader's mode of gradients.
    Each vector is a tensor of its own: a table would be copied at each step of the backward pass.
    """

    def __init__(self, policy: BatchPolicy, encoded: Any) -> None:
        self._policy, self._encoded, self._name = policy, encoded, type(policy).__name__
        self._vectors: dict[int, Any] = {}  # by the numbers of `Trees`
        self._zero: Any = None  # the vector of a column without a merge

    @property
    def has_entities(self) -> bool:
        return self._zero is not None

    def add_document(self, offers: Offers, row: int, encoded: Any, text: Passage) -> None:
        """Its mentions' vectors and, in a piece of a book, those that the earlier pieces left."""
        if (first := self._policy.first_entities(encoded)) is None:
            return
        board, numbers = offers._board(row), offers._cluster_numbers(row)
        self._check_shape("first_entities", first, len(board.mentions))
        self._zero = first.new_zeros(first.shape[1])
        self._vectors.update(zip(numbers, first.unbind(), strict=False))
        given = board.first_nodes
        self._vectors.update({numbers[n]: v for n, v in text.piece.entities.items() if n < given})

    def hand_on(self, ends: Offers, row: int, text: Passage) -> None:
        """Leave a game's new vectors to the next piece, whose game has the same nodes."""
        numbers, given = ends._cluster_numbers(row), ends._board(row).first_nodes
        self._merge_missing(ends, numbers[given:])
        made = (self._vectors[number].detach() for number in numbers[given:])
        text.piece.entities.update(enumerate(made, given))

    def remember(self, offers: Offers, actions: Ints) -> Any:
        if (live := ~offers.done).all():
            return self._policy.remember(self._encoded, offers, actions)
        memory = offers.memory.clone()
        if live.any():
            memory[live] = self._policy.remember(self._encoded, offers[live], actions[live])
        return memory

    def entities(self, offers: Offers, numbers: Ints) -> Any:
        """The vector for each number, and zeros for -1."""
        import torch

        wanted, places = np.unique(np.append(numbers, -1), return_inverse=True)
        self._merge_missing(offers, clusters := wanted[1:].tolist())
        table = torch.stack([self._zero, *(self._vectors[number] for number in clusters)])
        index = torch.as_tensor(places[:-1].reshape(numbers.shape), device=table.device)
        return torch.nn.functional.embedding(index, table)

    def _merge_missing(self, offers: Offers, numbers: Iterable[int]) -> None:
        """With one call of the policy for all merges that do not wait for one another."""
        import torch

        parts, missing, waiting = offers._games._trees.parts, set(), list(numbers)
        while waiting:
            if (number := waiting.pop()) not in self._vectors and number not in missing:
                missing.add(number)
                waiting += parts[number]
        depths: dict[int, int] = {}
        levels = defaultdict(list)
        for number in sorted(missing):
            depths[number] = 1 + max(depths.get(part, 0) for part in parts[number])
            levels[depths[number]].append(number)
        for level in levels.values():
            left, right = (torch.stack([self._vectors[parts[n][k]] for n in level]) for k in (0, 1))
            merged = self._policy.merge_entities(self._encoded, left, right)
            self._check_shape("merge_entities", merged, *left.shape)
            self._vectors.update(zip(level, merged.unbind(), strict=True))

    def _check_shape(self, method: str, given: Any, rows: int, size: int | None = None) -> None:
        import torch

        if not isinstance(given, torch.Tensor):
            raise InputError(f"{self._name}.{method} must return a tensor")
        if given.ndim != 2 or given.shape != (rows, size or given.shape[1]):
            shape, wanted = tuple(given.shape), f"({rows}, {size or 'size'})"
            raise InputError(f"{self._name}.{method} gave the shape {shape}, not {wanted}")


def carrier_for(
    documents: Sequence[EncodedDocument], encoded: Any, offers: Offers
) -> tuple[Carrier | None, Any]:
    """With the first memories. `offers` has a row for each game, and `encoded` is of them all."""
    policy, games = documents[0].policy, len(offers) // len(documents)
    carrier = Carrier(policy, encoded)
    for number, document in enumerate(documents):
        carrier.add_document(offers, number * games, document.encoded, document.gold)
    memories = [policy.first_memory(document.encoded) for document in documents]
    if memories[0] is None:
        return (carrier if carrier.has_entities else None), None
    import torch

    return carrier, torch.stack(memories).repeat_interleave(games, dim=0)


def give_memory(episodes: Episodes, documents: Sequence[EncodedDocument], encoded: Any) -> None:
    """From here on the games and their forks carry it, and the entities' vectors too."""
    games = episodes._games
    games._carrier, games._memory = carrier_for(documents, encoded, episodes.offers)
    episodes.offers = games.offers


def hand_on(episodes: Episodes, documents: Sequence[EncodedDocument]) -> None:
    """The next piece of a book goes on from this one's first game."""
    ends, games = episodes.offers, len(episodes) // len(documents)
    if isinstance(carrier := ends._carrier, Carrier) and carrier.has_entities:
        for number, document in enumerate(documents):
            if not document.gold.is_whole:
                carrier.hand_on(ends, number * games, document.gold)
