"""The interface of every system that plays the game."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from clustercoref.agents.core.model import detector_of, in_language_of, shown_to
from clustercoref.agents.core.pieces import Piece
from clustercoref.agents.core.released import AnswersReleasedCalls, MergeShares, Policy
from clustercoref.agents.encoders.uses import forget, one_use, recall
from clustercoref.document import Document, Span, in_text_order
from clustercoref.envs import Offers, State
from clustercoref.envs.core.boards import AnyLinks, find_mentions
from clustercoref.envs.core.dynamics import Ints

Encoded = TypeVar("Encoded")


class BatchPolicy(AnswersReleasedCalls, Generic[Encoded]):
    """Encodes a document once, and then scores the actions of many games in one call.

    Only `scores` is required. A policy keeps nothing of a document on itself: what `encode` returns
    comes back as an argument. A trainable one also subclasses `torch.nn.Module`.
    """

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> Encoded:
        """All that does not depend on the clusters so far. The document has no gold."""
        return None  # type: ignore[return-value]

    def links_of(self, encoded: Encoded) -> AnyLinks | None:
        """(anaphor, antecedent, score) links, which order and prune the merges on offer."""
        return None

    @abstractmethod
    def scores(self, encoded: Encoded, offers: Offers) -> Any:
        """[len(offers), 1 + offers.width]: pass, then each merge. Masked ones are ignored."""

    def join(self, encodings: Sequence[Encoded]) -> Encoded:
        """Override it to be evaluated on several documents at once; see `offers.documents`."""
        raise NotImplementedError

    def first_memory(self, encoded: Encoded) -> Any:
        """A recurrent policy's state at the start of a game, as a tensor."""
        return None

    def remember(self, encoded: Encoded, offers: Offers, actions: Ints) -> Any:
        """The next step's `offers.memory`, from this step's and the actions taken."""
        return offers.memory

    def shares(self, encoded: Encoded, state: State) -> MergeShares:
        """For the viewer's heat map: what each candidate's score is made of, if that is known.

        Per candidate (a, b): a [len(a), len(b)] array or tensor of what each pair of mentions
        adds, and what features of the whole clusters add. Where only some mentions of a and b
        count, a third entry names those.
        """
        return None

    def encoded_for_loss(self, gold: Document) -> tuple[tuple[Span, ...], Encoded]:
        """The mentions that this update has played, and their encoding, at no further cost.

        If it has played none, they are the gold ones and any others that the detector finds.
        """
        text = shown_to(self, gold.without_clusters())
        played: tuple[tuple[Span, ...], Encoded] | None = recall((id(self), "played"), text)
        if played:
            return played
        forget(text)
        with one_use():
            mentions = gold.turn.mentions if isinstance(gold, Piece) else gold_and_found(self, gold)
            return mentions, self.encode(text, mentions)


def gold_and_found(policy: Policy, gold: Document) -> tuple[Span, ...]:
    found = find_mentions(in_language_of(policy, gold), detector_of(policy))
    return in_text_order({*gold.mentions, *found})
