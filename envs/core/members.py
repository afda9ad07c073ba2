"""From nodes of the forests to the mentions in them."""

import numpy as np

from clustercoref.compiled import kernel
from clustercoref.envs.core.dynamics import Ints, Position, Small

Cluster = tuple[int, ...]  # mention indices, in order


def clusters_at(position: Position, game: int, nodes: Ints) -> list[Cluster]:
    sizes = position.sizes[game].take(nodes)
    flat = np.empty(sizes.sum(), np.int64)
    _write_clusters(position.parts[game], position.sizes[game], np.ascontiguousarray(nodes), flat)
    mentions, ends = flat.tolist(), sizes.cumsum().tolist()
    return [tuple(mentions[a:b]) for a, b in zip([0, *ends], ends, strict=False)]


def pairs_across(position: Position, games: Ints, nodes: Ints) -> tuple[Ints, Ints, Ints]:
    """For each merge of `nodes`, every mention of its first cluster with every one of its second.

    It returns those two mentions for all pairs, merge after merge, and each merge's count.
    """
    sizes = position.sizes[games[:, None], nodes].astype(np.int64)  # [merges, 2]
    counts = sizes[:, 0] * sizes[:, 1]
    ends = np.empty((2, counts.sum()), np.int64)
    scratch = np.empty(position.sizes.shape[1], np.int64)
    _write_pairs(position.parts, position.sizes, games, nodes, scratch, ends)
    return ends[0], ends[1], counts


@kernel
def write_linked_members(  # plain arrays, since Numba takes microseconds to unpack a named tuple
    leaders: Small,
    since: Small,
    games: Ints,
    merges: Ints,
    anaphors: Ints,
    antecedents: Ints,
    nodes: Ints,
    firsts: Ints,
    bounds: Ints,
    linked: Ints,
    scratch: Ints,
    out: Ints,
    counts: Ints,
) -> int:
    """For each merge: its link's pair, and the anaphor's other pairs into the antecedent's cluster.

    Mention i of a row is paired with `linked[start:end]`, from `bounds[firsts[row] + i]` on. `out`
    gets each pair's anaphor, antecedent and place in `linked`, or -1 where it has none. It returns
    the number of pairs, or -1 at an anaphor that the bounds lack.
    """
    at = merge = 0
    for row in range(len(games)):
        g, newest, seen, start, end = games[row], 0, -1, 0, 0
        for k in range(merges[row]):
            newest = max(newest, nodes[row, k, 1])
        for k in range(merges[row]):
            anaphor, known, first = anaphors[row, k], antecedents[row, k], at
            if anaphor != seen:
                if firsts[row] + anaphor + 1 >= len(bounds):
                    return -1
                start, end = bounds[firsts[row] + anaphor], bounds[firsts[row] + anaphor + 1]
                for place in range(start, end):
                    top = linked[place]
                    while leaders[g, top] != top and since[g, top] <= newest:  # as it was back then
                        top = leaders[g, top]
                    scratch[place - start] = top
                seen = anaphor
            leader = known if nodes[row, k, 1] == known else leaders[g, nodes[row, k, 1]]
            out[0, at], out[1, at], out[2, at] = anaphor, known, -1
            at += 1
            for place in range(start, end):
                if linked[place] == known:
                    out[2, first] = place
                elif scratch[place - start] == leader:
                    out[0, at], out[1, at], out[2, at] = anaphor, linked[place], place
                    at += 1
            counts[merge], merge = at - first, merge + 1
    return at


@kernel
def _write_clusters(parts: Small, sizes: Small, nodes: Ints, out: Ints) -> None:
    at = 0
    for node in nodes:
        _write_members(parts, sizes[node], node, out[at:])
        at += sizes[node]


@kernel
def _write_pairs(
    parts: Small, sizes: Small, games: Ints, nodes: Ints, scratch: Ints, out: Ints
) -> None:
    at = 0
    for merge in range(len(games)):
        g, one, other = games[merge], nodes[merge, 0], nodes[merge, 1]
        ours, theirs = sizes[g, one], sizes[g, other]
        _write_members(parts[g], ours, one, scratch)
        _write_members(parts[g], theirs, other, scratch[ours:])
        for a in range(ours):
            for b in range(ours, ours + theirs):
                out[0, at], out[1, at] = scratch[a], scratch[b]
                at += 1


@kernel
def _write_members(parts: Small, size: int, node: int, out: Ints) -> None:
    # Mentions fill `out` from its end, while its start is the stack of the nodes still to open.
    out[0], stacked, free = node, 1, size
    while stacked:
        stacked -= 1
        node = out[stacked]
        if parts[node, 0] < 0:
            free -= 1
            out[free] = node
        else:
            out[stacked], out[stacked + 1] = parts[node, 1], parts[node, 0]
            stacked += 2
    # Shell's sort. Left-to-right play leaves nothing for it to move.
    gap = size
    while gap > 1:
        gap = max(gap // 8, 1)
        for i in range(gap, size):
            mention = out[i]
            while i >= gap and out[i - gap] > mention:
                out[i] = out[i - gap]
                i -= gap
            out[i] = mention
