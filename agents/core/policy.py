"""The interface of every system that plays the game."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic

from typing_extensions import TypeVar

from clustercoref.agents.core.encoding import encoding_of, handed_encoding, mentions_for_loss
from clustercoref.agents.core.model import evaluating
from clustercoref.document import Document, Span
from clustercoref.envs import Offers, State
from clustercoref.envs.core.boards import AnyLinks, Prepared
from clustercoref.envs.core.dynamics import Ints
from clustercoref.errors import InputError

Encoded = TypeVar("Encoded", default=Any)
MergeShares = Sequence[tuple[Any, ...]] | None
_NEVER_CALLED = {"action_scores", "episode_scores", "merge_shares", "merge_vectors", "prepare"}


class BatchPolicy(ABC, Generic[Encoded]):
    """Encodes a document once, and then scores the actions of many games in one call.

    Only `scores` is required. A policy keeps nothing of a document on itself: what `encode` returns
    comes back as an argument. A trainable one also subclasses `torch.nn.Module`. One that sets
    `drop = True` plays the game in which drop is an action.
    """

    agenda: str = "left-to-right"
    max_candidates: int = 32
    links_per_mention: int = 8  # the budget of "best-first"
    trains_in_pieces: bool = False  # whether its loss can take a piece of a book
    _language: str | None = None  # of documents that do not say theirs; a run sets it
    _only_english: bool = False  # whether a run trained it on English alone

    def __init_subclass__(cls, **arguments: Any) -> None:
        """A subclass of a built-in policy must not play as its parent without a word."""
        super().__init_subclass__(**arguments)
        if "scores" not in vars(cls) and (unused := _NEVER_CALLED & vars(cls).keys()):
            raise InputError(
                f"{cls.__name__} defines {min(unused)}, which play never calls. Override `encode` "
                "and `scores` instead; CHANGELOG.md shows how"
            )

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> Encoded:
        """All that does not depend on the clusters so far. The document has no gold."""
        return None  # type: ignore[return-value]

    def links_of(self, encoded: Encoded) -> AnyLinks | None:
        """(anaphor, antecedent, score) links, which order and prune the merges on offer."""
        return None

    @abstractmethod
    def scores(self, encoded: Encoded, offers: Offers) -> Any:
        """Shaped like `offers.action_mask`: pass, each merge, any drop. Masked ones are ignored."""

    def join(self, encodings: Sequence[Encoded]) -> Encoded:
        """Override it to be evaluated on several documents at once; see `offers.documents`."""
        raise NotImplementedError

    def first_memory(self, encoded: Encoded) -> Any:
        """A recurrent policy's state at the start of a game, as a tensor."""
        return None

    def remember(self, encoded: Encoded, offers: Offers, actions: Ints) -> Any:
        """The next step's `offers.memory`, from this step's and the actions taken."""
        return offers.memory

    def first_entities(self, encoded: Encoded) -> Any:
        """A vector for each mention alone, [mentions, size], from which `offers.entities` start."""
        return None

    def merge_entities(self, encoded: Encoded, left: Any, right: Any) -> Any:
        """The vectors of merged clusters, from those of the anaphor's and of the antecedent's.

        All three are [merges, size]. The merges may be of any games and steps.
        """
        raise InputError(f"{type(self).__name__} has `first_entities`, but no `merge_entities`")

    def shares(self, encoded: Encoded, state: State) -> MergeShares:
        """For the viewer's heat map: what each candidate's score is made of, if that is known.

        Per candidate (a, b): a [len(a), len(b)] array or tensor of what each pair of mentions
        adds, and what features of the whole clusters add. Where only some mentions of a and b
        count, a third entry names those.
        """
        return None

    def encoded_for_loss(self, gold: Document) -> tuple[tuple[Span, ...], Encoded]:
        """The mentions and the encoding that a lesson's document was last played with.

        If it has not been played, they are the gold ones and any others that the detector finds.
        """
        if handed := handed_encoding(self, gold):
            return handed
        text, mentions = mentions_for_loss(self, gold)
        return mentions, self.encode(text, mentions)

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> Prepared:
        """For an environment's `links`: this policy's links, with the encoding behind them."""
        with evaluating(self):
            encoded = encoding_of(self, document, mentions)
        return Prepared(self.links_of(encoded), encoded, self.join if can_join(self) else None)


def can_join(policy: BatchPolicy) -> bool:
    return type(policy).join is not BatchPolicy.join
