"""The first release's interface: a policy keeps its document, and scores one state at a time."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

from clustercoref.agents.core.model import shown_to
from clustercoref.agents.encoders.uses import keep
from clustercoref.document import Document, Span
from clustercoref.envs import Offers, State
from clustercoref.envs.core.boards import AnyLinks, Board, Boards

ActionScores = Any  # a list, an array or a tensor of numbers
MergeShares = Sequence[tuple[Any, ...]] | None


class Policy(ABC):
    """The base of all policies. New ones subclass `BatchPolicy`.

    A direct subclass is played a state at a time. A trainable one is also a `torch.nn.Module`.
    """

    agenda: str = "left-to-right"
    max_candidates: int = 32
    links_per_mention: int = 8  # the budget of "best-first"
    _language: str | None = None  # of documents that do not say theirs; a run sets it
    trains_in_pieces: bool = False  # whether its loss can take a piece of a book

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> AnyLinks | None:
        """Called before each episode, with a document that has no clusters.

        It may return (anaphor, antecedent, score) links, which order and prune the candidates.
        In training it runs with gradients on, so tensors that it keeps can serve the loss.
        """
        return None

    @abstractmethod
    def action_scores(self, state: State) -> ActionScores:
        """One score for pass, then one per candidate. The highest is taken."""

    def episode_scores(self, states: Sequence[State]) -> Sequence[ActionScores]:
        """`action_scores` of many states of the prepared document. Override it with one batch."""
        return [self.action_scores(state) for state in states]

    def merge_shares(self, state: State) -> MergeShares:
        """For the viewer's heat map: what each candidate's score is made of, if that is known.

        Per candidate (a, b): a [len(a), len(b)] array or tensor of what each pair of mentions
        adds, and what features of the whole clusters add.
        """
        return None


class Kept(NamedTuple):
    """An encoding, for calls that cannot pass one."""

    policy: Any  # a weak reference
    text: tuple[Document, tuple[Span, ...]]
    encoded: Any
    number: int  # of two for one text, the later counts


_numbers = count()
last_prepared: dict[int, Kept] = {}  # by the policy's id


def kept(policy: Policy, document: Document, mentions: tuple[Span, ...], encoded: Any) -> Kept:
    place = id(policy)
    alive = weakref.ref(policy, lambda _: last_prepared.pop(place, None))
    return Kept(alive, (document, mentions), encoded, next(_numbers))


class AnswersReleasedCalls(Policy):
    """Gives a `BatchPolicy` the methods of `Policy`, for programs that call them."""

    @abstractmethod
    def encode(self, document: Document, mentions: tuple[Span, ...]) -> Any: ...

    @abstractmethod
    def links_of(self, encoded: Any) -> AnyLinks | None: ...

    @abstractmethod
    def scores(self, encoded: Any, offers: Offers) -> Any: ...

    @abstractmethod
    def join(self, encodings: Sequence[Any]) -> Any: ...

    @abstractmethod
    def shares(self, encoded: Any, state: State) -> MergeShares: ...

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> AnyLinks | None:
        encoded = self.encode(text := shown_to(self, document), mentions)
        last_prepared[id(self)] = kept(self, document, mentions, encoded)
        keep((id(self), "played"), text, (mentions, encoded))
        return self.links_of(encoded)

    def action_scores(self, state: State) -> ActionScores:
        scores = self.scores(encoding_on(state.offers._board(0), self), state.offers)
        return scores[0][: 1 + len(state.links)]

    def episode_scores(self, states: Sequence[State]) -> Sequence[ActionScores]:
        if type(self).action_scores is not AnswersReleasedCalls.action_scores:
            return super().episode_scores(states)
        return [
            row[: 1 + merges]
            for offers in as_offers(states)
            for row, merges in zip(
                self.scores(encoding_on(offers._board(0), self), offers), offers.counts, strict=True
            )
        ]

    def merge_shares(self, state: State) -> MergeShares:
        return self.shares(encoding_on(state.offers._board(0), self), state)


def encoding_on(board: Board, policy: AnswersReleasedCalls) -> Any:
    """The one that the board was played with or, if later, the one that `prepare` made of it."""
    own, last = board.memo.get(id(policy)), last_prepared.get(id(policy))
    own, text = own if own and own.policy() is policy else None, (board.document, board.mentions)
    if last and (not own or last.number > own.number) and last.text == text:
        own = last
    own = own or kept(
        policy, *text, policy.encode(shown_to(policy, board.document), board.mentions)
    )
    board.memo[id(policy)] = own
    return own.encoded


def encoding_on_all(boards: Boards, policy: AnswersReleasedCalls) -> Any:
    """For an environment's features, which are given no encoding."""
    if len(boards) == 1:
        return encoding_on(boards[0], policy)
    if id(policy) not in boards.memo:
        each = [policy.encode(shown_to(policy, b.document), b.mentions) for b in boards]
        boards.memo[id(policy)] = policy, policy.join(each)
    return boards.memo[id(policy)][1]


def as_offers(states: Sequence[State]) -> list[Offers]:
    """One for each run of states from the same episode."""

    def episode(offers: Offers) -> tuple[int, int]:
        return id(offers._games), id(offers._board(0))

    runs = groupby((state.offers for state in states), key=episode)
    return [Offers._joined(list(run)) for _, run in runs]
