"""Numbers for clusters that hold across the games of a play and their forks.

A mention's number is its place among all the boards' mentions. A merged cluster's follows from the
numbers of its two parts, so games that made the same merges can share what they compute of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from clustercoref.envs.core.boards import Boards
from clustercoref.envs.core.dynamics import Position


@dataclass
class Trees:
    """Nothing is numbered until it is asked for. A cluster's number is above its parts'."""

    boards: Boards
    parts: dict[int, tuple[int, int]] = field(default_factory=dict)  # shared by all forks
    _wholes: dict[tuple[int, int], int] = field(default_factory=dict)  # the reverse
    _of_nodes: dict[int, list[int]] = field(default_factory=dict)  # by game of the position

    def numbers(self, position: Position, game: int) -> list[int]:
        """Of each of a game's nodes."""
        starts, sizes = self.boards.starts, self.boards.sizes
        if game not in self._of_nodes:
            board = position.board[game]
            self._of_nodes[game] = list(range(starts[board], starts[board] + sizes[board]))
        numbers, mentions = self._of_nodes[game], int(starts[-1] + sizes[-1])
        for left, right in position.parts[game, len(numbers) : position.nodes[game]].tolist():
            pair = numbers[left], numbers[right]
            numbers.append(self._wholes.setdefault(pair, mentions + len(self._wholes)))
            self.parts[numbers[-1]] = pair
        return numbers

    def copies(self, games: Iterable[tuple["Trees", int]], position: Position) -> "Trees":
        """For a position with copies of these games, each as it is or as it once was."""
        of_nodes = {
            copy: trees._of_nodes[game][: position.nodes[copy]]
            for copy, (trees, game) in enumerate(games if self.parts else ())
            if game in trees._of_nodes
        }
        return Trees(self.boards, self.parts, self._wholes, of_nodes)
