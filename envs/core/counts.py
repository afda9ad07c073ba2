"""The built-in metrics, compiled, and kept up to date as clusters merge.

`clustercoref.metrics` defines them, and a property test holds the two together. The table of
mentions shared by clusters and entities is sparse: one of its cell's mentions stands for each cell.
An entity goes by the first of its mentions that is in play.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel
from clustercoref.envs.core.dynamics import Ints, Small

Reals = NDArray[np.float64]
METRICS = ("muc", "b3", "ceafm", "ceafe", "lea", "blanc", "mentions", "conll")
_MUC, _B3, _CEAFM, _CEAFE, _LEA, _BLANC, _MENTIONS, _CONLL = range(len(METRICS))
# Sums over the clusters that are scored.
_SUMS = """
    clusters mentions common cells b3_found b3_right lea_found lea_right
    links right_links linked_in_response linked_in_key aligned
""".split()
TALLY = np.dtype([(name, "f8") for name in _SUMS])


class Gold(NamedTuple):
    """The keys of all boards."""

    entity: Small  # [boards, mentions]: -1 where the key does not score the mention
    entity_size: Small  # [boards, mentions]: with its mentions that are not in play
    next_of_entity: Small  # [boards, mentions]: or -1
    totals: Reals  # [boards, 3]: the key's mentions, entities and links
    mentions: Ints  # [boards]: how many are in play
    metric: int  # its place in METRICS
    smallest: int  # the size from which a cluster is scored


class Table(NamedTuple):
    """A row per game, and a last one for trying merges. A vertex is a node, or nodes + entity."""

    board: Ints  # [games]
    tally: NDArray[Any]  # [games] of TALLY
    size: Small  # [games, nodes]
    first_cell: Small  # [games, nodes]: a node's cells are a list, in order of entity
    next_cell: Small  # [games, mentions]
    shared: Small  # [games, mentions]: the cell's count, or 0 if the mention stands for none
    holder: Small  # [games, mentions]: the cell's node
    scored: Small  # [games, mentions]: how many of an entity's mentions are in scored clusters
    mate: Small  # [games, vertices]: CEAF's best alignment; or -1
    dual: Reals  # [games, vertices]: the prices that prove it best, and sum to its weight

    @classmethod
    def empty(cls, games: int, mentions: int) -> "Table":
        def table(width: int) -> Small:
            return np.zeros((games + 1, width * mentions), np.int32)

        each = np.zeros(games + 1, np.int64), np.zeros(games + 1, TALLY)
        cells = table(1), table(1), table(1), table(1)
        return cls(*each, table(2), table(2), *cells, table(3), table(3).astype(np.float64))


class Search(NamedTuple):
    """Room for one search of the alignment."""

    distance: Reals  # [vertices]: infinite between searches
    source: Ints  # [vertices]: the vertex that it was reached from
    reached: Ints  # [vertices]: first those that are settled, then the others

    @classmethod
    def empty(cls, mentions: int) -> "Search":
        return cls(np.full(3 * mentions, np.inf), *np.empty((2, 3 * mentions), np.int64))


@kernel
def start(gold: Gold, t: Table, games: Ints, boards: Ints, scores: Reals) -> None:
    for k in range(len(games)):
        g, board, entities = games[k], boards[k], t.size.shape[1]
        t.board[g], tally = board, t.tally[g]
        tally.clusters = tally.mentions = tally.common = tally.cells = tally.aligned = 0
        tally.b3_found = tally.b3_right = tally.lea_found = tally.lea_right = tally.links = 0
        tally.right_links = tally.linked_in_response = tally.linked_in_key = 0
        for m in range(gold.mentions[board]):
            entity = gold.entity[board, m]
            t.size[g, m], t.first_cell[g, m] = 1, m if entity >= 0 else -1
            t.next_cell[g, m], t.shared[g, m], t.holder[g, m], t.scored[g, m] = -1, 1, m, 0
            t.mate[g, m] = t.mate[g, entities + m] = -1
            t.dual[g, m] = t.dual[g, entities + m] = 0
            _count(gold, t, g, m, np.int64(-1), 1.0, tally)
            if gold.smallest == 1 and entity >= 0:
                tally.linked_in_key += t.scored[g, entity]
                t.scored[g, entity] += 1
                if entity == m:
                    t.mate[g, m], t.mate[g, entities + m] = entities + m, m
                    t.dual[g, entities + m] = _similarity(gold, t, g, m)
                    tally.aligned += t.dual[g, entities + m]
        scores[g] = _score(gold, board, tally)


@kernel
def merge(gold: Gold, t: Table, search: Search, merged: Ints, scores: Reals) -> None:
    """Follow the merges of one step, and bring the scores up to date."""
    for g in range(len(merged)):
        if merged[g, 2] >= 0:
            _merge(gold, t, search, g, merged[g, 0], merged[g, 1], merged[g, 2])
            scores[g] = _score(gold, t.board[g], t.tally[g])


@kernel
def try_merges(
    gold: Gold, t: Table, search: Search, nodes: Ints, scores: Reals, out: Reals
) -> None:
    """Write what each merge on offer would add to its game's score, after a column for pass."""
    spare = len(t.board) - 1
    for g in range(len(nodes)):
        for k in range(nodes.shape[1]):
            one, other = nodes[g, k, 0], nodes[g, k, 1]
            if one < 0:
                continue
            t.board[spare], t.tally[spare] = t.board[g], t.tally[g]
            if _aligns(gold):
                for table in (t.size, t.first_cell, t.next_cell, t.shared, t.holder, t.mate):
                    for i in range(table.shape[1]):
                        table[spare, i] = table[g, i]
                for i in range(t.dual.shape[1]):
                    t.dual[spare, i] = t.dual[g, i]
                _merge(gold, t, search, spare, one, other, t.size.shape[1] - 1)
            else:
                _recount(gold, t, g, one, other, t.tally[spare])
            out[g, 1 + k] = _score(gold, t.board[g], t.tally[spare]) - scores[g]


@kernel
def _merge(gold: Gold, t: Table, search: Search, g: int, one: int, other: int, node: int) -> None:
    _recount(gold, t, g, one, other, t.tally[g])
    entity = gold.entity[t.board[g]]
    for part in (one, other):
        if t.size[g, part] < gold.smallest and entity[part] >= 0:
            t.scored[g, entity[part]] += 1

    a, b, last = t.first_cell[g, one], t.first_cell[g, other], -1
    t.size[g, node], t.first_cell[g, node] = t.size[g, one] + t.size[g, other], -1
    while a >= 0 or b >= 0:
        if a < 0 or (b >= 0 and entity[b] < entity[a]):
            a, b = b, a
        if b >= 0 and entity[a] == entity[b]:
            t.shared[g, a], t.shared[g, b] = t.shared[g, a] + t.shared[g, b], 0
            b = t.next_cell[g, b]
        if last < 0:
            t.first_cell[g, node] = a
        else:
            t.next_cell[g, last] = a
        t.holder[g, a], last, a = node, a, t.next_cell[g, a]
    if _aligns(gold):
        _realign(gold, t, search, g, one, other, node)


@kernel
def _recount(gold: Gold, t: Table, g: int, one: int, other: int, tally: Any) -> None:
    """Make a tally what it would be after a merge, but for CEAF's alignment."""
    entity, earlier = gold.entity[t.board[g]], -1
    for part in (one, other):
        _count(gold, t, g, part, np.int64(-1), -1.0, tally)
        if t.size[g, part] < gold.smallest and entity[part] >= 0:  # it begins to be scored
            tally.linked_in_key += t.scored[g, entity[part]] + (entity[part] == earlier)
            earlier = entity[part]
    _count(gold, t, g, one, other, 1.0, tally)


@kernel
def _count(gold: Gold, t: Table, g: int, one: int, other: Any, sign: float, tally: Any) -> None:
    """Add the cluster of two nodes to a tally, or take it away. `other` may be -1."""
    size = t.size[g, one] + (t.size[g, other] if other >= 0 else 0)
    if size < gold.smallest:
        return
    entity, entity_size = gold.entity[t.board[g]], gold.entity_size[t.board[g]]
    a, b, common = t.first_cell[g, one], t.first_cell[g, other] if other >= 0 else -1, 0
    while a >= 0 or b >= 0:
        if a < 0 or (b >= 0 and entity[b] < entity[a]):
            a, b = b, a
        shared, in_key = t.shared[g, a], entity_size[a]
        if b >= 0 and entity[a] == entity[b]:
            shared, b = shared + t.shared[g, b], t.next_cell[g, b]
        a, common = t.next_cell[g, a], common + shared
        # To LEA a singleton has one link, to itself, found only by a singleton.
        links = 1.0 if size == in_key == 1 else _pairs(shared)
        tally.cells += sign
        tally.b3_found += sign * shared * shared / in_key
        tally.b3_right += sign * shared * shared / size
        tally.lea_found += sign * in_key * links / max(_pairs(in_key), 1)
        tally.lea_right += sign * size * links / max(_pairs(size), 1)
        tally.right_links += sign * _pairs(shared)
    tally.clusters += sign
    tally.mentions += sign * size
    tally.common += sign * common
    tally.links += sign * _pairs(size)
    tally.linked_in_response += sign * _pairs(common)


@kernel
def _score(gold: Gold, board: int, t: Any) -> float:
    mentions, entities, links = gold.totals[board, 0], gold.totals[board, 1], gold.totals[board, 2]
    joins = t.common - t.cells
    muc = _f1(joins, mentions - entities, joins, t.mentions - t.clusters)
    b3 = _f1(t.b3_found, mentions, t.b3_right, t.mentions)
    ceafe = _f1(t.aligned, entities, t.aligned, t.clusters)
    if gold.metric == _BLANC:
        apart = _pairs(t.common) - t.linked_in_key - t.linked_in_response + t.right_links
        key_apart = _pairs(mentions) - links
        total = _f1(t.right_links, links, t.right_links, t.links)
        total += _f1(apart, key_apart, apart, _pairs(t.mentions) - t.links)
        return total / max(int(links > 0) + int(key_apart > 0), 1)
    if gold.metric == _CEAFM:
        return _f1(t.aligned, mentions, t.aligned, t.mentions)
    if gold.metric == _LEA:
        return _f1(t.lea_found, mentions, t.lea_right, t.mentions)
    if gold.metric == _MENTIONS:
        return _f1(t.common, mentions, t.common, t.mentions)
    if gold.metric == _CONLL:
        return (muc + b3 + ceafe) / 3
    return muc if gold.metric == _MUC else b3 if gold.metric == _B3 else ceafe


@kernel
def _f1(found: float, in_key: float, right: float, in_response: float) -> float:
    recall = found / in_key if in_key else 0.0
    precision = right / in_response if in_response else 0.0
    return 2 * recall * precision / (recall + precision) if recall + precision > 0 else 0.0


@kernel
def _pairs(count: float) -> float:
    return count * (count - 1) / 2


@kernel
def _aligns(gold: Gold) -> bool:
    return (gold.metric == _CEAFM) | (gold.metric == _CEAFE) | (gold.metric == _CONLL)


@kernel
def _similarity(gold: Gold, t: Table, g: int, cell: int) -> float:
    sizes = gold.entity_size[t.board[g], cell] + t.size[g, t.holder[g, cell]]
    return float(t.shared[g, cell] if gold.metric == _CEAFM else 2 * t.shared[g, cell] / sizes)


@kernel
def _realign(gold: Gold, t: Table, search: Search, g: int, one: int, other: int, node: int) -> None:
    """A merge leaves three vertices unaligned, and only their surroundings are searched."""
    mate, dual, entities = t.mate[g], t.dual[g], t.size.shape[1]
    mate[node], dual[node], cell = -1, 0, np.int64(t.first_cell[g, node])
    while cell >= 0:
        price = dual[entities + gold.entity[t.board[g], cell]]
        dual[node] = max(dual[node], _similarity(gold, t, g, cell) - price)  # type: ignore[arg-type]
        cell = t.next_cell[g, cell]
    t.tally[g].aligned += dual[node] - dual[one] - dual[other]
    loose = np.int64(node), np.int64(mate[one]), np.int64(mate[other])
    for vertex in loose:
        if vertex >= 0:
            mate[vertex] = -1
    for vertex in loose:
        if vertex >= 0 and mate[vertex] < 0 and dual[vertex] > 0:
            t.tally[g].aligned -= _settle(gold, t, search, g, vertex)


@kernel
def _settle(gold: Gold, t: Table, search: Search, g: int, root: Any) -> float:
    """One phase of the Hungarian method: align a vertex, or bring its price down to 0.

    It searches by Dijkstra's method for the nearest end of an alternating path: a free vertex on
    the other side, or one on the root's side whose price runs out. It returns that distance.
    """
    mate, dual, entities, board = t.mate[g], t.dual[g], t.size.shape[1], t.board[g]
    distance, reached, of_nodes = search.distance, search.reached, root < t.size.shape[1]
    vertex, here, end, nearest, settled, count = root, 0.0, root, np.inf, 0, 0
    while True:
        if here + dual[vertex] < nearest:
            end, nearest = vertex, here + dual[vertex]
        cell = t.first_cell[g, vertex] if of_nodes else vertex - entities
        while cell >= 0:
            across = entities + gold.entity[board, cell] if of_nodes else t.holder[g, cell]
            if t.shared[g, cell] and (of_nodes or t.size[g, across] >= gold.smallest):
                there = here + max(dual[vertex] + dual[across] - _similarity(gold, t, g, cell), 0)
                if there < min(nearest, distance[across]):
                    search.source[across] = vertex
                    if mate[across] < 0:
                        end, nearest = across, there
                    else:
                        if distance[across] == np.inf:
                            reached[count], count = across, count + 1
                        distance[across] = there
            cell = t.next_cell[g, cell] if of_nodes else gold.next_of_entity[board, cell]
        for place in range(settled + 1, count):
            if distance[reached[place]] < distance[reached[settled]]:
                reached[place], reached[settled] = reached[settled], reached[place]
        if settled == count or distance[reached[settled]] >= nearest:
            break
        vertex, here, settled = mate[reached[settled]], distance[reached[settled]], settled + 1

    dual[root] -= nearest
    for place in range(count):
        across = reached[place]
        if place < settled:
            dual[across] += nearest - distance[across]
            dual[mate[across]] = max(dual[mate[across]] - nearest + distance[across], 0)
        distance[across] = np.inf
    if (end < entities) == of_nodes:  # it gives up its mate to the path
        across, mate[end], dual[end] = mate[end], -1, 0
        end = across
    while end >= 0:
        vertex = search.source[end]
        across = mate[vertex]
        mate[vertex], mate[end], end = end, vertex, across
    return nearest
