"""The one loop in which a policy plays, for training, evaluation and inspection."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.agents.core.adapter import as_batch_policy
from clustercoref.agents.core.model import (
    Mentions,
    detector_for,
    in_language_of,
    no_gradients,
    shown_to,
)
from clustercoref.agents.core.pieces import Piece
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.released import Policy, kept
from clustercoref.agents.core.scores import Scores, checked_scores
from clustercoref.agents.encoders.uses import forget, keep, one_use
from clustercoref.agents.policies.baselines import Oracle
from clustercoref.document import Document, Span
from clustercoref.envs import Episodes, Offers
from clustercoref.envs.core.agendas import Rules
from clustercoref.envs.core.boards import Board, Boards, find_mentions
from clustercoref.envs.core.dynamics import Ints
from clustercoref.metrics import Metric
from clustercoref.terminal import progress

ChooseActions = Callable[[Offers, Scores], Ints]
Watch = Callable[[Episodes], object]
_counted: ContextVar[list[Ints] | None] = ContextVar("counted", default=None)
_LONG = 5000  # mentions, from which play shows its progress


class Reading(NamedTuple):
    """A document, as a policy has read it."""

    policy: Policy
    player: BatchPolicy[Any]  # the policy itself, or its adapter
    document: Document  # with its gold, which goes to the rewards alone
    board: Board
    encoded: Any


def read(policy: Policy, document: Document, mentions: Mentions = None) -> Reading:
    """Find the mentions and encode them, in the caller's mode of gradients and dropout."""
    if isinstance(policy, Oracle):
        policy.see(document.clusters)
    forget(document := in_language_of(policy, document))
    turn = document.turn if isinstance(document, Piece) else None
    with one_use():
        spans = turn.mentions if turn else find_mentions(document, detector_for(policy, mentions))
        player, document = as_batch_policy(policy), shown_to(policy, document)
        encoded = encode(player, document.without_clusters(), spans)
    board = Board.of(document, spans, player.links_of(encoded))
    if turn:
        board = board.resumed(turn.anaphors, turn.merged)
    if player is policy:
        board.memo[id(policy)] = kept(policy, board.document, spans, encoded)
    return Reading(policy, player, document, board, encoded)


def encode(player: BatchPolicy[Any], text: Document, mentions: tuple[Span, ...]) -> Any:
    """A loss in the same update finds the result through `encoded_for_loss`."""
    return keep((id(player), "played"), text, (mentions, player.encode(text, mentions)))[1]


class Move(NamedTuple):
    """One step of all games. Those that are over pass, for no reward."""

    offers: Offers
    scores: Scores  # [games, 1 + width], -inf where masked
    actions: Ints  # [games]
    rewards: NDArray[np.float64]  # [games]


@dataclass(frozen=True)
class Rollouts:
    """Games played to their end: all those of the first document, then those of the next."""

    readings: Sequence[Reading]
    moves: Sequence[Move]
    episodes: Episodes  # at their end
    _encoded: Any  # of all the readings

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        """[steps, games]: whether a game was still going."""
        return self._stacked([move.offers.counts > 0 for move in self.moves], np.bool_)

    @cached_property
    def actions(self) -> Ints:
        """[steps, games]"""
        return self._stacked([move.actions for move in self.moves], np.int64)

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        """[steps, games]"""
        return self._stacked([move.rewards for move in self.moves], np.float64)

    @cached_property
    def offers(self) -> Offers:
        """A row for every step of every game, in the order of `actions[live]`."""
        return Offers._joined([move.offers for move in self.moves])[self.live.ravel()]

    @property
    def mentions(self) -> Ints:
        """[games]: how many mentions each one's document has, up to the end of its piece."""
        counts = [len(reading.board.scored) for reading in self.readings]
        return np.repeat(counts, len(self.episodes) // len(counts))

    def links_taken(self, game: int) -> list[tuple[int, int]]:
        """The anaphor and the antecedent of each of a game's merges."""
        return [
            (int(offers.anaphors[game, action - 1]), int(offers.antecedents[game, action - 1]))
            for offers, _, actions, _ in self.moves
            if (action := actions[game])
        ]

    def _stacked(self, rows: list[Any], kind: type) -> NDArray[Any]:
        return np.array(rows, kind).reshape(len(rows), len(self.episodes))


def best_actions(offers: Offers, scores: Scores) -> Ints:
    actions: Ints = scores.argmax(axis=1)
    return actions


def sampler(random: np.random.Generator) -> ChooseActions:
    """Draws each action from the softmax of its game's scores."""
    return lambda offers, scores: best_actions(offers, scores + random.gumbel(size=scores.shape))


def roll_out(
    readings: Sequence[Reading],
    games: int = 1,
    choose: ChooseActions = best_actions,
    *,
    reward: str | Metric = "b3",
    singletons: str = "keep",
    watch: Watch | None = None,
) -> Rollouts:
    """Play so many games of each document, without gradients.

    `choose` sees no gold. `watch` does: it gets the episodes before each step.
    """
    episodes, moves = start(readings, games, reward, singletons), []
    (policy, player, *_), encodings = readings[0], [reading.encoded for reading in readings]
    encoded = _joined(player, encodings)  # with gradients, if a learner will replay them
    with no_gradients():
        memory = first_memories(player, encodings, games)
        turns = max(np.count_nonzero(np.diff(r.board.links.anaphors)) for r in readings)
        shown = progress(range(turns), "merging", fewest=_LONG)
        while episodes.offers.counts.any():
            next(shown, None)
            offers = episodes.offers if memory is None else replace(episodes.offers, memory=memory)
            scores = scores_of(policy, player, encoded, offers)
            if watch:
                watch(episodes)
            actions = choose(offers, scores)
            moves.append(Move(offers, scores, actions, episodes.step(actions)))
            memory = next_memories(player, encoded, offers, actions)
    played = Rollouts(readings, moves, episodes, encoded)
    for number, reading in enumerate(readings):
        if isinstance(reading.document, Piece):  # the next piece goes on from its first game
            reading.document.turn.taken[:] = played.links_taken(number * games)
    if (counts := _counted.get()) is not None:
        counts.append(np.bincount(played.actions[played.live]))
    return played


@contextmanager
def counting_actions() -> Iterator[list[Ints]]:
    """Gathers how often each roll-out took each action, whoever asked for it."""
    counts: list[Ints] = []
    token = _counted.set(counts)
    try:
        yield counts
    finally:
        _counted.reset(token)


def replayed_scores(played: Rollouts, encode_again: bool = False) -> Any:
    """What the policy gives for all of `played.offers`, in one call."""
    player, offers = played.readings[0].player, played.offers
    encodings = [_afresh(r) if encode_again else r.encoded for r in played.readings]
    encoded = _joined(player, encodings) if encode_again else played._encoded
    games = len(played.episodes) // len(encodings)
    if (memory := first_memories(player, encodings, games)) is not None:
        import torch

        memories = [memory]
        for move in played.moves[:-1]:
            shown = replace(move.offers, memory=memories[-1])
            memories.append(next_memories(player, encoded, shown, move.actions))
        offers = replace(offers, memory=torch.cat(memories)[torch.tensor(played.live.ravel())])
    return player.scores(encoded, offers)


def _afresh(reading: Reading) -> Any:
    forget(reading.board.document)
    return encode(reading.player, reading.board.document, reading.board.mentions)


def can_join(policy: Policy) -> bool:
    return type(as_batch_policy(policy)).join is not BatchPolicy.join


def _joined(player: BatchPolicy[Any], encodings: Sequence[Any]) -> Any:
    return player.join(encodings) if len(encodings) > 1 else encodings[0]


def start(
    readings: Sequence[Reading], games: int, reward: str | Metric = "b3", singletons: str = "keep"
) -> Episodes:
    policy, boards = readings[0].policy, Boards([reading.board for reading in readings])
    rules = Rules(policy.agenda, policy.max_candidates, policy.links_per_mention)
    documents, each = [r.document for r in readings], np.arange(len(readings)).repeat(games)
    return Episodes(documents, boards, rules, each, reward, singletons)


def scores_of(policy: Policy, player: BatchPolicy[Any], encoded: Any, offers: Offers) -> Scores:
    """A policy is never shown a game that is over."""
    if offers.counts.all():
        return checked_scores(policy, player.scores(encoded, offers), offers)
    live, scores = offers.counts > 0, np.where(offers.action_mask, 0, -np.inf)
    scores[live] = scores_of(policy, player, encoded, offers[live])
    return scores


def first_memories(player: BatchPolicy[Any], encodings: Sequence[Any], games: int) -> Any:
    memories = [player.first_memory(encoded) for encoded in encodings]
    if memories[0] is None:
        return None
    import torch

    return torch.stack(memories).repeat_interleave(games, dim=0)


def next_memories(player: BatchPolicy[Any], encoded: Any, offers: Offers, actions: Ints) -> Any:
    if offers.memory is None:
        return None
    if (live := offers.counts > 0).all():
        return player.remember(encoded, offers, actions)
    memory = offers.memory.clone()
    memory[live] = player.remember(encoded, offers[live], actions[live])
    return memory
