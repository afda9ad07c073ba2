"""The rules of the game, compiled: what a step offers, and what an action does.

A cluster is a node of its game's forest. With n mentions, nodes 0 to n - 1 are the mentions alone,
and each merge adds the next node. A node never changes, so an old offer stays readable.

In the kernels, `g` is a game of the position `p`, and `row` is its row of the offers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel

Ints = NDArray[np.int64]
Small = NDArray[np.int32]
Reals = NDArray[np.float64]
BY_ANAPHOR, BEST_FIRST, AS_RECORDED = range(3)  # the ways to read a queue
DROPPED = -2  # a dropped mention's mark is this, less the number of the step that dropped it


class Queue(NamedTuple):
    """The links of all boards, each board's in the order in which the agenda reads them."""

    anaphors: Ints  # [links]
    antecedents: Ints  # [links]
    scores: Reals  # [links]
    turn_ends: Ints  # [links]: where the links of the next turn begin
    starts: Ints  # [boards + 1]: where each board's links begin
    mentions: Ints  # [boards]: how many it has
    merged: Ints  # [merges, 2]: as on a board
    merged_starts: Ints  # [boards + 1]
    mode: int  # the way to read it
    drop: bool  # whether that is an action, the one after the last column of merges


class Position(NamedTuple):
    """All that changes as games are played."""

    board: Ints  # [games]
    steps: Ints  # [games]: how many actions it has taken
    actions: Small  # [games, most steps]: which
    nodes: Ints  # [games]: how many there are
    parts: Small  # [games, nodes, 2]: the two nodes that a merge joined, or -1 for a mention
    sizes: Small  # [games, nodes]: in mentions
    # One mention leads each cluster, and a merge makes the smaller one's follow the larger one's.
    leaders: Small  # [games, nodes]: a merge's leader; the mention that one follows, or itself
    since: Small  # [games, mentions]: the node that made it follow, or that it now leads
    cursor: Ints  # [games]: the next link of the queue
    marks: Small  # [games, nodes]: the last turn that offered it, or its last discard; or -1
    # For best-first alone:
    waiting: Ints  # [games, links]: read from the queue, and neither merged nor discarded
    waiting_count: Ints  # [games]
    discards: Small  # [games, links, 2]: a node's discarded partner, and its discard before that

    @classmethod
    def empty(cls, games: int, mentions: int, links: int) -> "Position":
        """`links` is the most on one board, or 0 where each anaphor has a single step."""

        def each() -> Ints:
            return np.zeros(games, np.int64)

        def table(*shape: int) -> Small:
            return np.zeros((games, *shape), np.int32)

        nodes = 2 * mentions
        return cls(
            board=each(),
            steps=each(),
            actions=table(mentions + links),
            nodes=each(),
            parts=table(nodes, 2),
            sizes=table(nodes),
            leaders=table(nodes),
            since=table(mentions),
            cursor=each(),
            marks=table(nodes),
            waiting=np.zeros((games, links), np.int64),
            waiting_count=each(),
            discards=table(links, 2),
        )

    def copies(self, games: Ints, spare: int) -> "Position":
        """Of these games, with room for so many more after them."""
        twin = Position._make(np.zeros((len(games) + spare, *a.shape[1:]), a.dtype) for a in self)
        for ours, theirs in zip(self, twin, strict=True):
            front = np.asarray(theirs)[: len(games)]
            np.asarray(ours).take(games, axis=0, out=front, mode="clip")  # "raise" copies twice
        return twin


class Offered(NamedTuple):
    """A row per game, and a column per merge. Past a row's count, its mentions and nodes are -1."""

    counts: Ints  # [rows]
    anaphors: Ints  # [rows, width]
    antecedents: Ints  # [rows, width]
    scores: Reals  # [rows, width]: of the links
    nodes: Ints  # [rows, width, 2]: the anaphor's cluster, and the antecedent's
    turns: Ints  # [rows, 2]: the step's mention, or -1 at the end; and again if it can be dropped

    @classmethod
    def empty(cls, rows: int, width: int) -> "Offered":
        shape = rows, width
        ends = np.empty(shape, np.int64), np.empty(shape, np.int64)
        nodes, turns = np.empty((*shape, 2), np.int64), np.empty((rows, 2), np.int64)
        return cls(np.empty(rows, np.int64), *ends, np.empty(shape), nodes, turns)

    def rows(self, chosen: Any) -> "Offered":
        return Offered._make(np.ascontiguousarray(array[chosen]) for array in self)


@kernel
def start(
    queue: Queue, p: Position, games: Ints, boards: Ints, rows: Ints, offered: Offered
) -> None:
    """Begin these games on these boards, and write their first offers to these rows."""
    for k in range(len(games)):
        g, board = games[k], boards[k]
        p.board[g], p.cursor[g] = board, queue.starts[board]
        p.steps[g] = p.nodes[g] = p.waiting_count[g] = 0
        for _ in range(queue.mentions[board]):
            mention = _add_node(p, g, -1, -1, 1)
            p.leaders[g, mention] = p.since[g, mention] = mention
        for given in range(queue.merged_starts[board], queue.merged_starts[board + 1]):
            i, j = queue.merged[given, 0], queue.merged[given, 1]
            if i == j:
                p.marks[g, i] = DROPPED
            else:
                _merge(p, g, _cluster_of(p, g, i), _cluster_of(p, g, j))
        _offer(queue, p, g, offered, rows[k])


@kernel
def take(
    queue: Queue,
    p: Position,
    games: Ints,
    offered: Offered,
    actions: Ints,
    merged: Ints,
    after: Offered,
) -> int:
    """Take an action in every row, and write the next offers to `after`. `merged` gets the two
    nodes and their new one; or a dropped mention alone; and -1 elsewhere.

    It returns -1; or, having changed nothing, the first row whose action is not on offer.
    """
    drop = 1 + offered.scores.shape[1]
    for row in range(len(games)):
        drops = actions[row] == drop and offered.turns[row, 1] >= 0
        if not (drops or 0 <= actions[row] <= offered.counts[row]):
            return row
    for row in range(len(games)):
        g, action = games[row], actions[row]
        merged[row, 0] = merged[row, 1] = merged[row, 2] = -1
        if offered.turns[row, 0] >= 0:
            p.actions[g, p.steps[g]] = action
            p.steps[g] += 1
            if action == drop:
                merged[row, 0] = offered.turns[row, 1]
                p.marks[g, merged[row, 0]] = DROPPED - p.steps[g]
            elif action:
                one, other = offered.nodes[row, action - 1, 0], offered.nodes[row, action - 1, 1]
                merged[row, 0], merged[row, 1] = one, other
                merged[row, 2] = _merge(p, g, one, other)
            if queue.mode != BEST_FIRST:
                p.cursor[g] = queue.turn_ends[p.cursor[g]]
            elif not action:
                _discard(queue, p, g)
        _offer(queue, p, g, after, row)
    return -1


@kernel
def _offer(queue: Queue, p: Position, g: int, offered: Offered, row: int) -> None:
    """Fill a row. A game with nothing left to offer is over."""
    offered.counts[row] = 0
    if queue.mode == BY_ANAPHOR:
        _offer_next_anaphor(queue, p, g, offered, row)
    elif queue.mode == BEST_FIRST:
        _offer_best(queue, p, g, offered, row)
    else:
        _offer_recorded(queue, p, g, offered, row)
    for k in range(offered.counts[row], offered.scores.shape[1]):
        offered.anaphors[row, k] = offered.antecedents[row, k] = -1
        offered.nodes[row, k, 0] = offered.nodes[row, k, 1] = -1
        offered.scores[row, k] = 0
    offered.turns[row, 0], offered.turns[row, 1] = offered.anaphors[row, 0], -1
    if queue.drop and p.cursor[g] < queue.starts[p.board[g] + 1]:
        offered.turns[row, 0] = mention = queue.anaphors[p.cursor[g]]
        if _cluster_of(p, g, mention) == mention and p.marks[g, mention] > DROPPED:
            offered.turns[row, 1] = mention


@kernel
def _cluster_of(p: Position, g: int, mention: int) -> int:
    while p.leaders[g, mention] != mention:
        mention = p.leaders[g, mention]
    node: int = p.since[g, mention]
    return node


@kernel
def _leader_of(p: Position, g: int, node: int) -> int:
    leader: int = node if p.parts[g, node, 0] < 0 else p.leaders[g, node]
    return leader


@kernel
def _merge(p: Position, g: int, one: int, other: int) -> int:
    node = _add_node(p, g, one, other, p.sizes[g, one] + p.sizes[g, other])
    smaller, larger = _by_size(p, g, one, other)
    follower, leader = _leader_of(p, g, smaller), _leader_of(p, g, larger)
    p.leaders[g, follower] = p.leaders[g, node] = leader
    p.since[g, follower] = p.since[g, leader] = node
    return node


@kernel
def _add_node(p: Position, g: int, one: int, other: int, size: int) -> int:
    node: int = p.nodes[g]
    p.parts[g, node, 0], p.parts[g, node, 1], p.sizes[g, node] = one, other, size
    p.marks[g, node] = -1
    p.nodes[g] += 1
    return node


@kernel
def _append(queue: Queue, link: int, one: int, other: int, offered: Offered, row: int) -> None:
    k = offered.counts[row]
    offered.anaphors[row, k] = queue.anaphors[link]
    offered.antecedents[row, k] = queue.antecedents[link]
    offered.scores[row, k] = queue.scores[link]
    offered.nodes[row, k, 0], offered.nodes[row, k, 1] = one, other
    offered.counts[row] += 1


@kernel
def _offer_next_anaphor(queue: Queue, p: Position, g: int, offered: Offered, row: int) -> None:
    """The first link into each cluster but the anaphor's own."""
    while p.cursor[g] < queue.starts[p.board[g] + 1]:
        turn = p.cursor[g]
        own = _cluster_of(p, g, queue.anaphors[turn])
        for link in range(turn, queue.turn_ends[turn]):
            other = _cluster_of(p, g, queue.antecedents[link])
            if other != own and DROPPED < p.marks[g, other] != turn:
                p.marks[g, other] = turn
                _append(queue, link, own, other, offered, row)
                if offered.counts[row] == offered.scores.shape[1]:
                    return
        if offered.counts[row] or queue.drop:
            return
        p.cursor[g] = queue.turn_ends[turn]


@kernel
def _offer_recorded(queue: Queue, p: Position, g: int, offered: Offered, row: int) -> None:
    """All of the turn's links, but for any within one cluster or with a dropped mention."""
    if p.cursor[g] < queue.starts[p.board[g] + 1]:
        for link in range(p.cursor[g], queue.turn_ends[p.cursor[g]]):
            one = _cluster_of(p, g, queue.anaphors[link])
            other = _cluster_of(p, g, queue.antecedents[link])
            if one != other and min(p.marks[g, one], p.marks[g, other]) > DROPPED:
                _append(queue, link, one, other, offered, row)


@kernel
def _offer_best(queue: Queue, p: Position, g: int, offered: Offered, row: int) -> None:
    """The links that are still waiting, then new ones until the row is full."""
    earlier, p.waiting_count[g] = p.waiting_count[g], 0
    for place in range(earlier):
        _consider(queue, p, g, p.waiting[g, place], offered, row)
    end = queue.starts[p.board[g] + 1]
    while offered.counts[row] < offered.scores.shape[1] and p.cursor[g] < end:
        _consider(queue, p, g, p.cursor[g], offered, row)
        p.cursor[g] += 1


@kernel
def _consider(queue: Queue, p: Position, g: int, link: int, offered: Offered, row: int) -> None:
    one = _cluster_of(p, g, queue.anaphors[link])
    other = _cluster_of(p, g, queue.antecedents[link])
    keeper, partner = _by_size(p, g, one, other)
    discard = p.marks[g, keeper]
    while discard >= 0 and p.discards[g, discard, 0] != partner:
        discard = p.discards[g, discard, 1]
    if one == other or discard >= 0:
        return
    p.waiting[g, p.waiting_count[g]] = link
    p.waiting_count[g] += 1
    for k in range(offered.counts[row]):
        a, b = offered.nodes[row, k, 0], offered.nodes[row, k, 1]
        if (a == one and b == other) or (a == other and b == one):
            return
    _append(queue, link, one, other, offered, row)


@kernel
def _discard(queue: Queue, p: Position, g: int) -> None:
    """A cluster that grows is a new node, so its pairs can be offered again."""
    for place in range(p.waiting_count[g]):
        link = p.waiting[g, place]
        one = _cluster_of(p, g, queue.anaphors[link])
        other = _cluster_of(p, g, queue.antecedents[link])
        keeper, partner = _by_size(p, g, one, other)
        entry = link - queue.starts[p.board[g]]
        p.discards[g, entry, 0], p.discards[g, entry, 1] = partner, p.marks[g, keeper]
        p.marks[g, keeper] = entry
    p.waiting_count[g] = 0


@kernel
def _by_size(p: Position, g: int, one: int, other: int) -> tuple[int, int]:
    """The smaller node keeps a pair's discard, so that no list of them grows long."""
    a, b = p.sizes[g, one], p.sizes[g, other]
    return (one, other) if a < b or (a == b and one > other) else (other, one)
