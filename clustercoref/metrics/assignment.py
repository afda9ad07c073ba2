"""The assignment problem behind CEAF.

Its tables are sparse, and most are tiny. SciPy's solvers take longer to import than this one takes
to align a corpus, and longer to call than this one takes to answer for a merge.
"""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from math import inf

from clustercoref.errors import InputError

_MOST_ENTANGLED = 30_000


def best_assignment(columns: Sequence[Mapping[int, float]]) -> float:
    """The most weight that a one-to-one matching takes. A column maps rows to their weights."""
    # Of the columns that touch one row only, the row can use at most its heaviest.
    heaviest: dict[int, float] = {}
    contested = []
    for column in columns:
        if len(column) > 1:
            contested.append(column)
        else:
            for row, weight in column.items():
                if weight > heaviest.get(row, 0.0):
                    heaviest[row] = weight

    # So each row starts with that one, and the other columns bid what they would add to it.
    total = sum(heaviest.values())
    gains = (
        {row: gain for row, weight in column.items() if (gain := weight - heaviest.get(row, 0)) > 0}
        for column in contested
    )
    bids = sorted(filter(None, gains), key=len)  # those with the most choices find room sooner
    rows = len(set().union(*bids))
    if len(bids) * rows > _MOST_ENTANGLED**2:
        raise InputError(
            f"CEAF would have to align {len(bids):,} clusters with {rows:,} entities in one "
            f"document, and its limit is {_MOST_ENTANGLED:,} by {_MOST_ENTANGLED:,}; split it"
        )
    return total + _by_augmenting_paths(bids)


def _by_augmenting_paths(bids: list[dict[int, float]]) -> float:
    """Jonker and Volgenant (1987), on the sparse table itself."""
    prices: dict[int, float] = {}
    holders: dict[int, int] = {}  # the bidder of each row
    held: dict[int, int] = {}  # and the row of each bidder
    for newcomer, bid in enumerate(bids):
        bid[~newcomer] = 0.0  # a row of its own, for going without
        free, reached = _cheapest_free_row(newcomer, bids, prices, holders)
        for row, (cost, _) in reached.items():
            prices[row] = prices.get(row, 0.0) + reached[free][0] - cost
        vacant: int | None = free
        while vacant is not None:  # each bidder on the path moves on, and leaves its row
            row, bidder = vacant, reached[vacant][1]
            vacant = held.get(bidder)
            holders[row], held[bidder] = bidder, row
    return sum(bids[bidder][row] for bidder, row in held.items())


def _cheapest_free_row(
    bidder: int, bids: list[dict[int, float]], prices: dict[int, float], holders: dict[int, int]
) -> tuple[int, dict[int, tuple[float, int]]]:
    """Dijkstra's search. With the row come all that it reached: at what cost, and by whom."""
    reached: dict[int, tuple[float, int]] = {}
    waiting: list[tuple[float, int, int, int]] = []
    base, ceiling = 0.0, inf  # the cost of the cheapest free row so far
    while True:
        for row, weight in bids[bidder].items():
            if row not in reached and (cost := base + prices.get(row, 0.0) - weight) < ceiling:
                if row not in holders:
                    ceiling = cost
                # Ties are common. A free row ends the search; else the shortest path goes first.
                turn = len(reached) + 1 if row in holders else 0
                heappush(waiting, (cost, turn, row, bidder))
        while waiting[0][2] in reached:
            heappop(waiting)
        cost, _, row, bidder = heappop(waiting)
        reached[row] = cost, bidder
        if row not in holders:
            return row, reached
        bidder = holders[row]
        base = cost + bids[bidder][row] - prices[row]
