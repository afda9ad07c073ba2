"""The built-in metrics, compiled, and kept up to date as clusters merge and mentions are dropped.

`clustercoref.metrics` defines them, and a property test holds the two together. The contingency
table `t` counts the mentions that each cluster shares with each entity. It is sparse: one of a
cell's mentions stands for the cell. An entity goes by the first of its mentions that is in play.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel
from clustercoref.envs.core.dynamics import Ints, Reals, Small

METRICS = ("muc", "b3", "ceafm", "ceafe", "lea", "blanc", "mentions", "conll")
_MUC, _B3, _CEAFM, _CEAFE, _LEA, _BLANC, _MENTIONS, _CONLL = range(len(METRICS))
# Sums over the clusters that are scored. Their pairs are coreferent pairs of mentions.
_NAMES = """
    clusters mentions common cells b3_found b3_right lea_found lea_right
    pairs right_pairs paired_in_response paired_in_key aligned
""".split()
SUMS = np.dtype([(name, "f8") for name in _NAMES])


class Keys(NamedTuple):
    """The keys of all boards."""

    entity: Small  # [boards, mentions]: -1 where the key does not score the mention
    entity_size: Small  # [boards, mentions]: with its mentions that are not in play
    next_of_entity: Small  # [boards, mentions]: or -1
    totals: Reals  # [boards, 3]: the key's mentions, entities and coreferent pairs
    mentions: Ints  # [boards]: how many are in play
    metric: int  # its place in METRICS
    smallest: int  # the size from which a cluster is scored


class Contingency(NamedTuple):
    """A row per game. A vertex is a node, or nodes + entity."""

    board: Ints  # [games]
    sums: NDArray[Any]  # [games] of SUMS
    size: Small  # [games, nodes]
    first_cell: Small  # [games, nodes]: a node's cells are a list, in order of entity
    next_cell: Small  # [games, mentions]
    shared: Small  # [games, mentions]: the cell's count, or 0 if the mention stands for none
    holder: Small  # [games, mentions]: the cell's node
    scored: Small  # [games, mentions]: how many of an entity's mentions are in scored clusters
    mate: Small  # [games, vertices]: CEAF's best alignment; or -1
    dual: Reals  # [games, vertices]: the prices that prove it best, and sum to its weight

    @classmethod
    def empty(cls, games: int, mentions: int) -> "Contingency":
        def table(width: int) -> Small:
            return np.zeros((games, width * mentions), np.int32)

        each = np.zeros(games, np.int64), np.zeros(games, SUMS)
        cells = table(1), table(1), table(1), table(1)
        return cls(*each, table(2), table(2), *cells, table(3), table(3).astype(np.float64))


class Search(NamedTuple):
    """Room for one search of the alignment, and for taking back a merge that was only tried."""

    distance: Reals  # [vertices]: infinite between searches
    source: Ints  # [vertices]: the vertex that it was reached from
    reached: Ints  # [vertices]: first those that are settled, then the others
    sums: NDArray[Any]  # [1] of SUMS, as they were
    cells: Ints  # [cells, 5]: each with its next_cell, shared, holder and scored, as they were
    vertices: Reals  # [changes, 3]: each with its mate and dual, as they were before the change
    changes: Ints  # [1]: how many of those there are

    @classmethod
    def empty(cls, mentions: int) -> "Search":
        distance = np.full(3 * mentions, np.inf)
        source, reached = np.empty((2, 3 * mentions), np.int64)
        # A merge has up to three searches, which each change an aligned pair at most once.
        before = np.empty((2 * mentions, 5), np.int64), np.empty((6 * mentions + 9, 3))
        return cls(distance, source, reached, np.zeros(1, SUMS), *before, np.zeros(1, np.int64))


@kernel
def start(keys: Keys, t: Contingency, games: Ints, boards: Ints, scores: Reals) -> None:
    for k in range(len(games)):
        g, board, entities = games[k], boards[k], t.size.shape[1]
        t.board[g], sums = board, t.sums[g]
        sums.clusters = sums.mentions = sums.common = sums.cells = sums.aligned = 0
        sums.b3_found = sums.b3_right = sums.lea_found = sums.lea_right = sums.pairs = 0
        sums.right_pairs = sums.paired_in_response = sums.paired_in_key = 0
        for m in range(keys.mentions[board]):
            entity = keys.entity[board, m]
            t.size[g, m], t.first_cell[g, m] = 1, m if entity >= 0 else -1
            t.next_cell[g, m], t.shared[g, m], t.holder[g, m], t.scored[g, m] = -1, 1, m, 0
            t.mate[g, m] = t.mate[g, entities + m] = -1
            t.dual[g, m] = t.dual[g, entities + m] = 0
            _count(keys, t, g, m, np.int64(-1), 1.0, sums)
            if keys.smallest == 1 and entity >= 0:
                sums.paired_in_key += t.scored[g, entity]
                t.scored[g, entity] += 1
                if entity == m:
                    t.mate[g, m], t.mate[g, entities + m] = entities + m, m
                    t.dual[g, entities + m] = _similarity(keys, t, g, m)
                    sums.aligned += t.dual[g, entities + m]
        scores[g] = _score(keys, board, sums)


@kernel
def merge(keys: Keys, t: Contingency, search: Search, merged: Ints, scores: Reals) -> None:
    """Follow the merges and drops of one step, and bring the scores up to date."""
    for g in range(len(merged)):
        search.changes[0] = 0
        if merged[g, 2] >= 0:
            _merge(keys, t, search, g, merged[g, 0], merged[g, 1], merged[g, 2])
            scores[g] = _score(keys, t.board[g], t.sums[g])
        elif merged[g, 0] >= 0:
            _drop(keys, t, search, g, merged[g, 0])
            scores[g] = _score(keys, t.board[g], t.sums[g])


@kernel
def try_merges(
    keys: Keys, t: Contingency, search: Search, nodes: Ints, scores: Reals, out: Reals
) -> None:
    """Write what each merge or drop would add to its game's score, after a column for pass."""
    for g in range(len(nodes)):
        for k in range(nodes.shape[1]):
            one, other = nodes[g, k, 0], nodes[g, k, 1]
            if one < 0:
                continue
            search.sums[0], search.changes[0] = t.sums[g], 0
            cells = _note_cells(keys, t, search, g, one, other) if _aligns(keys) else 0
            if _aligns(keys) and other < 0:
                _drop(keys, t, search, g, one)
            elif _aligns(keys):  # no game reaches the last node
                _merge(keys, t, search, g, one, other, t.size.shape[1] - 1)
            elif other < 0:
                _uncount(keys, t, g, one, t.sums[g])
            else:
                _recount(keys, t, g, one, other, t.sums[g])
            out[g, 1 + k] = _score(keys, t.board[g], t.sums[g]) - scores[g]
            _take_back(t, search, g, cells)


@kernel
def _note_cells(keys: Keys, t: Contingency, search: Search, g: int, one: int, other: int) -> int:
    """Those that merging or dropping can change, with their entities. It returns their number."""
    count = 0
    for node in (one, other):
        cell = t.first_cell[g, node] if node >= 0 else -1
        while cell >= 0:
            for m in (np.int64(cell), np.int64(keys.entity[t.board[g], cell])):
                row, count = search.cells[count], count + 1
                row[0], row[1], row[2] = m, t.next_cell[g, m], t.shared[g, m]
                row[3], row[4] = t.holder[g, m], t.scored[g, m]
            cell = t.next_cell[g, cell]
    return count


@kernel
def _note(t: Contingency, search: Search, g: int, vertex: Any) -> None:
    row = search.vertices[search.changes[0]]
    row[0], row[1], row[2] = vertex, t.mate[g, vertex], t.dual[g, vertex]
    search.changes[0] += 1


@kernel
def _note_with_mate(t: Contingency, search: Search, g: int, vertex: Any) -> None:
    _note(t, search, g, vertex)
    _note(t, search, g, np.int64(t.mate[g, vertex]))


@kernel
def _take_back(t: Contingency, search: Search, g: int, cells: int) -> None:
    t.sums[g] = search.sums[0]
    for row in search.cells[:cells]:
        t.next_cell[g, row[0]], t.shared[g, row[0]] = row[1], row[2]
        t.holder[g, row[0]], t.scored[g, row[0]] = row[3], row[4]
    for change in range(search.changes[0] - 1, -1, -1):
        was = search.vertices[change]
        t.mate[g, int(was[0])], t.dual[g, int(was[0])] = was[1], was[2]


@kernel
def _merge(
    keys: Keys, t: Contingency, search: Search, g: int, one: int, other: int, node: int
) -> None:
    _recount(keys, t, g, one, other, t.sums[g])
    entity = keys.entity[t.board[g]]
    for part in (one, other):
        if t.size[g, part] < keys.smallest and entity[part] >= 0:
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
    if _aligns(keys):
        _realign(keys, t, search, g, one, other, node)


@kernel
def _drop(keys: Keys, t: Contingency, search: Search, g: int, mention: int) -> None:
    _uncount(keys, t, g, mention, t.sums[g])
    entity, mate = keys.entity[t.board[g], mention], np.int64(t.mate[g, mention])
    if entity >= 0:
        t.shared[g, mention] = 0
        t.scored[g, entity] -= keys.smallest == 1
    if _aligns(keys) and mate >= 0:
        _note_with_mate(t, search, g, mention)
        t.sums[g].aligned -= t.dual[g, mention]
        t.mate[g, mention] = t.mate[g, mate] = -1
        if t.dual[g, mate] > 0:
            t.sums[g].aligned -= _settle(keys, t, search, g, mate)


@kernel
def _uncount(keys: Keys, t: Contingency, g: int, mention: int, sums: Any) -> None:
    """Make the sums what they would be after a drop, but for CEAF's alignment."""
    _count(keys, t, g, mention, np.int64(-1), -1.0, sums)
    if keys.smallest == 1 and keys.entity[t.board[g], mention] >= 0:
        sums.paired_in_key -= t.scored[g, keys.entity[t.board[g], mention]] - 1


@kernel
def _recount(keys: Keys, t: Contingency, g: int, one: int, other: int, sums: Any) -> None:
    """Make the sums what they would be after a merge, but for CEAF's alignment."""
    entity, earlier = keys.entity[t.board[g]], -1
    for part in (one, other):
        _count(keys, t, g, part, np.int64(-1), -1.0, sums)
        if t.size[g, part] < keys.smallest and entity[part] >= 0:  # it begins to be scored
            sums.paired_in_key += t.scored[g, entity[part]] + (entity[part] == earlier)
            earlier = entity[part]
    _count(keys, t, g, one, other, 1.0, sums)


@kernel
def _count(
    keys: Keys, t: Contingency, g: int, one: int, other: Any, sign: float, sums: Any
) -> None:
    """Add the cluster of two nodes to the sums, or take it away. `other` may be -1."""
    size = t.size[g, one] + (t.size[g, other] if other >= 0 else 0)
    if size < keys.smallest:
        return
    entity, entity_size = keys.entity[t.board[g]], keys.entity_size[t.board[g]]
    a, b, common = t.first_cell[g, one], t.first_cell[g, other] if other >= 0 else -1, 0
    while a >= 0 or b >= 0:
        if a < 0 or (b >= 0 and entity[b] < entity[a]):
            a, b = b, a
        shared, in_key = t.shared[g, a], entity_size[a]
        if b >= 0 and entity[a] == entity[b]:
            shared, b = shared + t.shared[g, b], t.next_cell[g, b]
        a, common = t.next_cell[g, a], common + shared
        # To LEA a singleton has one pair, with itself, found only by a singleton.
        pairs = 1.0 if size == in_key == 1 else _pairs(shared)
        sums.cells += sign
        sums.b3_found += sign * shared * shared / in_key
        sums.b3_right += sign * shared * shared / size
        sums.lea_found += sign * in_key * pairs / max(_pairs(in_key), 1)
        sums.lea_right += sign * size * pairs / max(_pairs(size), 1)
        sums.right_pairs += sign * _pairs(shared)
    sums.clusters += sign
    sums.mentions += sign * size
    sums.common += sign * common
    sums.pairs += sign * _pairs(size)
    sums.paired_in_response += sign * _pairs(common)


@kernel
def _score(keys: Keys, board: int, s: Any) -> float:
    """The metric's F1, from a game's sums."""
    mentions, entities, pairs = keys.totals[board, 0], keys.totals[board, 1], keys.totals[board, 2]
    joins = s.common - s.cells
    muc = _f1(joins, mentions - entities, joins, s.mentions - s.clusters)
    b3 = _f1(s.b3_found, mentions, s.b3_right, s.mentions)
    ceafe = _f1(s.aligned, entities, s.aligned, s.clusters)
    if keys.metric == _BLANC:
        apart = _pairs(s.common) - s.paired_in_key - s.paired_in_response + s.right_pairs
        key_apart = _pairs(mentions) - pairs
        total = _f1(s.right_pairs, pairs, s.right_pairs, s.pairs)
        total += _f1(apart, key_apart, apart, _pairs(s.mentions) - s.pairs)
        return total / max(int(pairs > 0) + int(key_apart > 0), 1)
    if keys.metric == _CEAFM:
        return _f1(s.aligned, mentions, s.aligned, s.mentions)
    if keys.metric == _LEA:
        return _f1(s.lea_found, mentions, s.lea_right, s.mentions)
    if keys.metric == _MENTIONS:
        return _f1(s.common, mentions, s.common, s.mentions)
    if keys.metric == _CONLL:
        return (muc + b3 + ceafe) / 3
    return muc if keys.metric == _MUC else b3 if keys.metric == _B3 else ceafe


@kernel
def _f1(found: float, in_key: float, right: float, in_response: float) -> float:
    recall = found / in_key if in_key else 0.0
    precision = right / in_response if in_response else 0.0
    return 2 * recall * precision / (recall + precision) if recall + precision > 0 else 0.0


@kernel
def _pairs(count: float) -> float:
    return count * (count - 1) / 2


@kernel
def _aligns(keys: Keys) -> bool:
    return (keys.metric == _CEAFM) | (keys.metric == _CEAFE) | (keys.metric == _CONLL)


@kernel
def _similarity(keys: Keys, t: Contingency, g: int, cell: int) -> float:
    sizes = keys.entity_size[t.board[g], cell] + t.size[g, t.holder[g, cell]]
    return float(t.shared[g, cell] if keys.metric == _CEAFM else 2 * t.shared[g, cell] / sizes)


@kernel
def _realign(
    keys: Keys, t: Contingency, search: Search, g: int, one: int, other: int, node: int
) -> None:
    """A merge leaves three vertices unaligned, and only their surroundings are searched."""
    mate, dual, entities = t.mate[g], t.dual[g], t.size.shape[1]
    mate[node], dual[node], cell = -1, 0, np.int64(t.first_cell[g, node])
    while cell >= 0:
        price = dual[entities + keys.entity[t.board[g], cell]]
        dual[node] = max(dual[node], _similarity(keys, t, g, cell) - price)  # type: ignore[arg-type]
        cell = t.next_cell[g, cell]
    t.sums[g].aligned += dual[node] - dual[one] - dual[other]
    loose = np.int64(node), np.int64(mate[one]), np.int64(mate[other])
    for vertex in loose:
        if vertex >= 0:
            _note(t, search, g, vertex)
            mate[vertex] = -1
    for vertex in loose:
        if vertex >= 0 and mate[vertex] < 0 and dual[vertex] > 0:
            t.sums[g].aligned -= _settle(keys, t, search, g, vertex)


@kernel
def _settle(keys: Keys, t: Contingency, search: Search, g: int, root: Any) -> float:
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
            across = entities + keys.entity[board, cell] if of_nodes else t.holder[g, cell]
            if t.shared[g, cell] and (of_nodes or t.size[g, across] >= keys.smallest):
                there = here + max(dual[vertex] + dual[across] - _similarity(keys, t, g, cell), 0)
                if there < min(nearest, distance[across]):
                    search.source[across] = vertex
                    if mate[across] < 0:
                        end, nearest = across, there
                    else:
                        if distance[across] == np.inf:
                            reached[count], count = across, count + 1
                        distance[across] = there
            cell = t.next_cell[g, cell] if of_nodes else keys.next_of_entity[board, cell]
        for place in range(settled + 1, count):
            if distance[reached[place]] < distance[reached[settled]]:
                reached[place], reached[settled] = reached[settled], reached[place]
        if settled == count or distance[reached[settled]] >= nearest:
            break
        vertex, here, settled = mate[reached[settled]], distance[reached[settled]], settled + 1

    _note(t, search, g, root)
    _note(t, search, g, end)
    dual[root] -= nearest
    for place in range(count):
        across = reached[place]
        if place < settled:
            _note_with_mate(t, search, g, across)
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
