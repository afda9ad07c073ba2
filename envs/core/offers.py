"""What a policy sees of a batch of games. There is no gold anywhere in it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from clustercoref.envs.core.boards import Board, Boards
from clustercoref.envs.core.checks import chosen_rows
from clustercoref.envs.core.cluster_features import CLUSTER_FEATURES, write_cluster_features
from clustercoref.envs.core.dynamics import Ints, Offered
from clustercoref.envs.core.members import pairs_across, write_linked_members
from clustercoref.envs.core.state import State
from clustercoref.errors import InputError
from clustercoref.features.pairs import PAIR_FEATURES, Floats, write_pair_features

if TYPE_CHECKING:
    from clustercoref.envs.core.games import Games

Array = TypeVar("Array", bound=NDArray[Any])


class Carrier(Protocol):
    """The policy's side of `memory` and `entities`. Forks take it along."""

    @property
    def has_entities(self) -> bool: ...

    def remember(self, offers: "Offers", actions: Ints) -> Any: ...

    def entities(self, offers: "Offers", numbers: Ints) -> Any: ...


@dataclass(frozen=True, eq=False, repr=False)
class Offers:
    """An immutable snapshot, with a row for each game and a column for each merge on offer.

    Action 0 is pass, and action k makes the merge in column k - 1. Where drop is an action, it is
    the last. Rows may also be the steps of one game: a learner scores a whole episode in one call.
    """

    _games: "Games"
    _boards: Boards
    _game: Ints  # [rows]: each one's game in the position
    _step: Ints  # [rows]: how many actions the game had taken
    _offered: Offered
    memory: Any = field(default=None)  # [rows, ...]: a recurrent policy's state
    _carrier: Carrier | None = None

    def __len__(self) -> int:
        return len(self._game)

    def __getitem__(self, rows: slice | NDArray[Any] | list[int]) -> "Offers":
        rows = rows if isinstance(rows, slice) else chosen_rows(rows, len(self))
        offered = self._offered.rows(rows)
        game, step = (np.ascontiguousarray(array[rows]) for array in (self._game, self._step))
        memory = None if self.memory is None else self.memory[rows]
        return Offers(self._games, self._boards, game, step, offered, memory, self._carrier)

    @classmethod
    def _joined(cls, parts: Sequence["Offers"]) -> "Offers":
        """The rows of several offers from the same games."""
        offered = Offered(*map(np.concatenate, zip(*(p._offered for p in parts), strict=True)))
        game = np.concatenate([p._game for p in parts])
        step = np.concatenate([p._step for p in parts])
        first, memories = parts[0], [p.memory for p in parts]
        # Only a policy that has imported torch has a memory.
        memory = None if first.memory is None else sys.modules["torch"].cat(memories)
        return cls(first._games, first._boards, game, step, offered, memory, first._carrier)

    @property
    def width(self) -> int:
        """`max_candidates`; or without drop, fewer where no step could fill so many columns."""
        return int(self._offered.anaphors.shape[1])

    @property
    def counts(self) -> Ints:
        """[rows]: how many merges each offers."""
        return read_only(self._offered.counts)

    @cached_property
    def action_mask(self) -> NDArray[np.bool_]:
        """[rows, actions]: which there are, of pass, `width` merges and perhaps drop."""
        return read_only(self._mask(1 + self.width + self._games._queue.drop))

    @property
    def merge_mask(self) -> NDArray[np.bool_]:
        """[rows, width]: which columns have a merge."""
        return self.action_mask[:, 1 : 1 + self.width]

    @property
    def done(self) -> NDArray[np.bool_]:
        """[rows]: whether the game is over."""
        return self._offered.turns[:, 0] < 0

    @property
    def current(self) -> Ints:
        """[rows]: the step's mention, or -1 at the end. Under best-first, the first anaphor."""
        return read_only(self._offered.turns[:, 0])

    @property
    def anaphors(self) -> Ints:
        """[rows, width]: the mention whose link put a merge on offer, or -1 where there is none."""
        return read_only(self._offered.anaphors)

    @property
    def antecedents(self) -> Ints:
        """[rows, width]: the other end of that link."""
        return read_only(self._offered.antecedents)

    @property
    def link_scores(self) -> NDArray[np.float64]:
        """[rows, width]: the score of that link."""
        return read_only(self._offered.scores)

    @cached_property
    def documents(self) -> Ints:
        """[rows]: which document each is about, where a policy has joined their encodings."""
        return read_only(self._games._position.board[self._game])

    @property
    def encoded(self) -> Any:
        """In an environment whose `links` is a policy's `prepare`: that policy's encoding."""
        return self._boards.encoded

    @cached_property
    def link_features(self) -> Floats:
        """[rows, width, 52]: distances, matches and agreement of the two linked mentions."""
        features = np.zeros((len(self), self.width, PAIR_FEATURES), np.float32)
        self._write_link_features(features, (0, 0))
        return read_only(features)

    @cached_property
    def cluster_features(self) -> Floats:
        """[rows, width, 32]: the two clusters' sizes, agreement, names, speakers and recency."""
        features = np.zeros((len(self), self.width, CLUSTER_FEATURES), np.float32)
        self._write_cluster_features(features, (0, 0))
        return read_only(features)

    @property
    def entities(self) -> tuple[Any, Any]:
        """Two of [rows, width, size]: the policy's vectors of the anaphor's cluster and of the
        antecedent's, and zeros where there is no merge. Each reading gathers them anew."""
        if not (self._carrier and self._carrier.has_entities):
            raise InputError("offers have entities only where a policy with `first_entities` plays")
        numbers = np.full((2, len(self), self.width), -1)
        for row, count in enumerate(self._offered.counts.tolist()):
            of_node, nodes = self._cluster_numbers(row), self._offered.nodes[row, :count].T.tolist()
            numbers[:, row, :count] = [[of_node[node] for node in side] for side in nodes]
        left, right = self._carrier.entities(self, numbers)
        return left, right

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """Every mention of the anaphor's cluster with every one of the antecedent's.

        It returns those two mentions for all pairs, merge after merge and row after row, and each
        merge's count of pairs. Columns without a merge are left out.
        """
        games = self._game.repeat(self._offered.counts)
        nodes = self._offered.nodes[self.merge_mask]
        return pairs_across(self._games._position, games, nodes)

    def states(self) -> list[State]:
        """Each row as Python objects, which is handier and slower."""
        return [State(self, row) for row in range(len(self))]

    def fork(self) -> "Games":
        """A copy of each row's game, to try actions in. It gives no rewards."""
        games = self._games._as_at(self._game, self._step, self._offered)
        games._boards, games._memory, games._carrier = self._boards, self.memory, self._carrier
        return games

    def without_syntax(self) -> "Offers":
        plain = self._boards.without_syntax
        return self if plain is self._boards else replace(self, _boards=plain)

    def _mask(self, actions: int) -> NDArray[np.bool_]:
        mask = _numbers_below(actions) <= self._offered.counts[:, None]
        if self._games._queue.drop:
            mask[:, -1] = self._offered.turns[:, 1] >= 0
        return mask

    def _on_offer(self, actions: Ints) -> NDArray[np.bool_]:
        """Of an action for each row, none of them negative."""
        if self._games._queue.drop:
            return self.action_mask[np.arange(len(self)), actions]
        return actions <= self._offered.counts

    def _listed(self, row: int) -> int:
        """The length of one step's list of scores or rewards. With drop it has masked ones too."""
        return 2 + self.width if self._games._queue.drop else 1 + self._offered.counts.item(row)

    def _no_action(self, row: int, action: object) -> InputError:
        drop = f", and {1 + self.width} for drop" if self._offered.turns[row, 1] >= 0 else ""
        return InputError(f"no action {action}; this step has 0 to {self.counts[row]}{drop}")

    def _drops(self) -> "Offers":
        """Each drop, as a merge of its mention with itself, for the features of that mention."""
        own = self._offered.turns[:, 1:].copy()
        nodes, counts = np.dstack([own, own]), (own[:, 0] >= 0).astype(np.int64)
        offered = Offered(counts, own, own, np.zeros(own.shape), nodes, self._offered.turns)
        return replace(self, _offered=offered)

    @property
    def _one_anaphor(self) -> bool:
        """Whether the agenda's merges of a step all have the same anaphor."""
        return self._games._rules.agenda in ("left-to-right", "easy-first")

    def _linked_members(
        self, firsts: Ints, bounds: Ints, linked: Ints, most: int
    ) -> tuple[Ints, Ints]:
        """[3, pairs], as `write_linked_members` says, and each merge's count of pairs.

        No anaphor has more than `most` pairs.
        """
        offered, p = self._offered, self._games._position
        counts = np.empty(offered.counts.sum(), np.int64)
        anaphors = len(self) if self._one_anaphor else len(counts)
        out, scratch = (
            np.empty((3, len(counts) + anaphors * most), np.int64),
            np.empty(most, np.int64),
        )
        merges = offered.counts, offered.anaphors, offered.antecedents, offered.nodes
        pairs = write_linked_members(
            p.leaders, p.since, self._game, *merges, firsts, bounds, linked, scratch, out, counts
        )
        if pairs < 0:
            raise InputError("the encoding is of another document than the offers")
        return out[:, :pairs], counts

    def _cluster_numbers(self, row: int) -> list[int]:
        return self._games._trees.numbers(self._games._position, self._game.item(row))

    def _board(self, row: int) -> Board:
        return self._boards[int(self.documents[row])]

    @property
    def _starts(self) -> Ints:
        if len(self._boards) == 1:  # a single game's step is short enough for this to count
            rows = len(self._game)
            return self._boards.starts if rows == 1 else np.zeros(rows, np.int64)
        starts: Ints = self._boards.starts.take(self._games._position.board.take(self._game))
        return starts

    def _write_link_features(self, out: Floats, corner: tuple[int, int]) -> None:
        ends = self._offered.anaphors, self._offered.antecedents
        write_pair_features(self._boards.records, self._starts, *ends, out, corner)

    def _write_cluster_features(self, out: Floats, corner: tuple[int, int]) -> None:
        games, boards = self._games, self._boards
        summaries = boards.leaves, games._summaries_on(boards), games._position
        write_cluster_features(*summaries, self._game, self._starts, self._offered, out, corner)


@lru_cache
def _numbers_below(count: int) -> Ints:
    return read_only(np.arange(count)[None])


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
