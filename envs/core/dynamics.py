"""The rules of the game, compiled: what a step offers, and what an action does.

A cluster is a node of its game's forest. With n mentions, nodes 0 to n - 1 are the mentions alone,
and each merge adds the next node. A node never changes, so an old offer stays readable.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel

Ints = NDArray[np.int64]
Small = NDArray[np.int32]


class Queue(NamedTuple):
    """The links of all boards, each board's in the order in which the agenda reads them."""

    anaphors: Ints  # [links]
    antecedents: Ints  # [links]
    scores: NDArray[np.float64]  # [links]
    turn_ends: Ints  # [links]: where the next anaphor's links begin; empty under best-first
    starts: Ints  # [boards + 1]: where each board's links begin
    mentions: Ints  # [boards]: how many it has
    merged: Ints  # [merges, 2]: the mentions whose clusters are joined before the first step
    merged_starts: Ints  # [boards + 1]
    best_first: bool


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
        """`links` is the most that best-first reads on one board."""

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


class Offered(NamedTuple):
    """A row per game, and a column per merge. Past a row's count, its mentions and nodes are -1."""

    counts: Ints  # [rows]
    anaphors: Ints  # [rows, width]
    antecedents: Ints  # [rows, width]
    scores: NDArray[np.float64]  # [rows, width]: of the links
    nodes: Ints  # [rows, width, 2]: the anaphor's cluster, and the antecedent's

    @classmethod
    def empty(cls, rows: int, width: int) -> "Offered":
        shape = rows, width
        ends = np.empty(shape, np.int64), np.empty(shape, np.int64)
        return cls(
            np.empty(rows, np.int64), *ends, np.empty(shape), np.empty((*shape, 2), np.int64)
        )

    def rows(self, chosen: Any) -> "Offered":
        return Offered._make(np.ascontiguousarray(array[chosen]) for array in self)

    def widened(self, extra: int) -> "Offered":
        def pad(array: NDArray[Any], fill: int) -> NDArray[Any]:
            edges = [(0, 0), (0, extra), (0, 0)][: array.ndim]
            return np.pad(array, edges, constant_values=fill)

        ends = pad(self.anaphors, -1), pad(self.antecedents, -1)
        return Offered(self.counts, *ends, pad(self.scores, 0), pad(self.nodes, -1))


@kernel
def start(queue: Queue, p: Position, games: Ints, boards: Ints) -> None:
    for k in range(len(games)):
        g, board = games[k], boards[k]
        p.board[g], p.cursor[g] = board, queue.starts[board]
        p.steps[g] = p.nodes[g] = p.waiting_count[g] = 0
        for _ in range(queue.mentions[board]):
            mention = _add_node(p, g, -1, -1, 1)
            p.leaders[g, mention] = p.since[g, mention] = mention
        for given in range(queue.merged_starts[board], queue.merged_starts[board + 1]):
            i, j = queue.merged[given, 0], queue.merged[given, 1]
            _merge(p, g, cluster_of(p.leaders, p.since, g, i), cluster_of(p.leaders, p.since, g, j))


@kernel
def take(
    queue: Queue, p: Position, offered: Offered, actions: Ints, merged: Ints, after: Offered
) -> int:
    """Take an action in every game, and write the next offers to `after`. `merged` gets the two
    nodes and their new one, or -1.

    It returns -1; or, having changed nothing, the first game whose action is not on offer.
    """
    for g in range(len(actions)):
        if not 0 <= actions[g] <= offered.counts[g]:
            return g
    for g in range(len(actions)):
        merged[g, 0] = merged[g, 1] = merged[g, 2] = -1
        if not offered.counts[g]:
            _offer(queue, p, g, after)
            continue
        if p.steps[g] < p.actions.shape[1]:  # only an agenda in Python can outlast the table
            p.actions[g, p.steps[g]] = actions[g]
        p.steps[g] += 1
        if actions[g]:
            one, other = offered.nodes[g, actions[g] - 1, 0], offered.nodes[g, actions[g] - 1, 1]
            merged[g, 0], merged[g, 1], merged[g, 2] = one, other, _merge(p, g, one, other)
        elif queue.best_first:
            _discard(queue, p, g)
        if len(queue.turn_ends):
            p.cursor[g] = queue.turn_ends[p.cursor[g]]
        _offer(queue, p, g, after)
    return -1


@kernel
def offer(queue: Queue, p: Position, games: Ints, offered: Offered) -> None:
    """Fill these games' rows. A game with nothing left to offer is over."""
    for g in games:
        _offer(queue, p, g, offered)


@kernel
def _offer(queue: Queue, p: Position, g: int, offered: Offered) -> None:
    offered.counts[g] = 0
    if queue.best_first:
        _offer_best(queue, p, g, offered)
    else:
        _offer_next_mention(queue, p, g, offered)
    for k in range(offered.counts[g], offered.scores.shape[1]):
        offered.anaphors[g, k] = offered.antecedents[g, k] = -1
        offered.nodes[g, k, 0] = offered.nodes[g, k, 1] = -1
        offered.scores[g, k] = 0


@kernel
def cluster_of(leaders: Small, since: Small, g: int, mention: int) -> int:
    while leaders[g, mention] != mention:
        mention = leaders[g, mention]
    node: int = since[g, mention]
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
def _append(queue: Queue, link: int, one: int, other: int, offered: Offered, g: int) -> None:
    k = offered.counts[g]
    offered.anaphors[g, k] = queue.anaphors[link]
    offered.antecedents[g, k] = queue.antecedents[link]
    offered.scores[g, k] = queue.scores[link]
    offered.nodes[g, k, 0], offered.nodes[g, k, 1] = one, other
    offered.counts[g] += 1


@kernel
def _offer_next_mention(queue: Queue, p: Position, g: int, offered: Offered) -> None:
    """The first link into each cluster but the anaphor's own."""
    while p.cursor[g] < queue.starts[p.board[g] + 1]:
        turn = p.cursor[g]
        own = cluster_of(p.leaders, p.since, g, queue.anaphors[turn])
        for link in range(turn, queue.turn_ends[turn]):
            other = cluster_of(p.leaders, p.since, g, queue.antecedents[link])
            if other != own and p.marks[g, other] != turn:
                p.marks[g, other] = turn
                _append(queue, link, own, other, offered, g)
                if offered.counts[g] == offered.scores.shape[1]:
                    return
        if offered.counts[g]:
            return
        p.cursor[g] = queue.turn_ends[turn]


@kernel
def _offer_best(queue: Queue, p: Position, g: int, offered: Offered) -> None:
    """The links that are still waiting, then new ones until the row is full."""
    earlier, p.waiting_count[g] = p.waiting_count[g], 0
    for place in range(earlier):
        _consider(queue, p, g, p.waiting[g, place], offered)
    end = queue.starts[p.board[g] + 1]
    while offered.counts[g] < offered.scores.shape[1] and p.cursor[g] < end:
        _consider(queue, p, g, p.cursor[g], offered)
        p.cursor[g] += 1


@kernel
def _consider(queue: Queue, p: Position, g: int, link: int, offered: Offered) -> None:
    one = cluster_of(p.leaders, p.since, g, queue.anaphors[link])
    other = cluster_of(p.leaders, p.since, g, queue.antecedents[link])
    keeper, partner = _by_size(p, g, one, other)
    discard = p.marks[g, keeper]
    while discard >= 0 and p.discards[g, discard, 0] != partner:
        discard = p.discards[g, discard, 1]
    if one == other or discard >= 0:
        return
    p.waiting[g, p.waiting_count[g]] = link
    p.waiting_count[g] += 1
    for k in range(offered.counts[g]):
        a, b = offered.nodes[g, k, 0], offered.nodes[g, k, 1]
        if (a == one and b == other) or (a == other and b == one):
            return
    _append(queue, link, one, other, offered, g)


@kernel
def _discard(queue: Queue, p: Position, g: int) -> None:
    """A cluster that grows is a new node, so its pairs can be offered again."""
    for place in range(p.waiting_count[g]):
        link = p.waiting[g, place]
        one = cluster_of(p.leaders, p.since, g, queue.anaphors[link])
        other = cluster_of(p.leaders, p.since, g, queue.antecedents[link])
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
