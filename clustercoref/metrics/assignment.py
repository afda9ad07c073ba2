"""The assignment problem behind CEAF."""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush

from clustercoref.errors import InputError

_MOST_ENTANGLED = 30_000
# Up to so many gains, a search in Python aligns a corpus sooner than scipy is imported.
_SPARSE = 5_000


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
    bids = list(filter(None, gains))
    solve = _by_augmenting_paths if sum(map(len, bids)) <= _SPARSE else _by_scipy
    return total + solve(bids)


def _by_scipy(bids: list[dict[int, float]]) -> float:
    import numpy as np  # both are slow to import
    from scipy.sparse import csgraph, csr_matrix

    rows = {row: i for i, row in enumerate({row for bid in bids for row in bid})}
    if len(bids) * len(rows) > _MOST_ENTANGLED**2:
        raise InputError(
            f"CEAF would have to align {len(bids):,} clusters with {len(rows):,} entities in one "
            f"document, and its limit is {_MOST_ENTANGLED:,} by {_MOST_ENTANGLED:,}; split it"
        )
    # Every bidder must be matched, so each gets a row of its own, for going without. All gains are
    # raised by 1, since a sparse matrix takes 0 for no entry.
    cells = [(i, rows[row], gain) for i, bid in enumerate(bids) for row, gain in bid.items()]
    cells += [(i, len(rows) + i, 0.0) for i in range(len(bids))]
    bidders, wanted, gains = zip(*cells, strict=True)
    table = csr_matrix((np.add(gains, 1), (bidders, wanted)))
    chosen = csgraph.min_weight_full_bipartite_matching(table, maximize=True)
    return float((table[chosen] - 1).sum())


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
    waiting: list[tuple[float, bool, int, int]] = []
    base = 0.0
    while True:
        for row, weight in bids[bidder].items():
            if row not in reached:
                cost = base + prices.get(row, 0.0) - weight
                heappush(waiting, (cost, row in holders, row, bidder))
        while waiting[0][2] in reached:
            heappop(waiting)
        cost, taken, row, bidder = heappop(waiting)
        reached[row] = cost, bidder
        if not taken:
            return row, reached
        bidder = holders[row]
        base = cost + bids[bidder][row] - prices[row]
