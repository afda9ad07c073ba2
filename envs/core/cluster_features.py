"""Features of a merge that only the two whole clusters show.

Each node has a summary, made from those of its two parts, so a large cluster costs no more to
describe than a small one. A summary has a bit for each name, head or speaker that recurs in the
text, so their memory grows with that number times the mentions.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel
from clustercoref.envs.core.dynamics import Ints, Offered, Position, Small
from clustercoref.features import words
from clustercoref.features.mentions import NOMINAL, PRONOUN, MentionTraits
from clustercoref.features.pairs import Floats, Records, as_records

Bits = NDArray[np.uint64]

_OWN = (
    "log_size is_singleton pronoun_share only_pronouns dialogue_share has_name is_gendered".split()
)
_SIDES = [f"{side}_{name}" for side in ("anaphor", "antecedent") for name in _OWN]
_GRAMMAR = [f"{of}_{how}" for of in ("gender", "number", "person") for how in ("agrees", "clashes")]
_SHARED = """
    share_a_name names_nest names_differ share_a_head share_a_speaker speakers_differ
    one_is_i_of_other one_is_said_by_other log_gap log_recency_rank log_in_last_5 log_in_last_30
""".split()
CLUSTER_FEATURE_NAMES = (*_SIDES, *_GRAMMAR, *_SHARED)
"""The name of each column of `State.cluster_features`."""
CLUSTER_FEATURES = len(CLUSTER_FEATURE_NAMES)
_ROW = np.dtype(
    [("sides", "f4", (2, len(_OWN))), ("grammar", "f4", (3, 2))] + [(n, "f4") for n in _SHARED]
)

# A summary's counts: three each of gender, number and person, and then these.
_PRONOUNS, _IN_DIALOGUE, _GENDERED, _NAMED, _SIZE, _FIRST, _LAST = range(9, 16)
# Its sets, as bits. A voice is a mention that says a quotation.
_NAMES, _HEADS, _SPEAKERS, _VOICES_HELD, _VOICES_OF_I, _VOICES_OF_OTHERS = range(6)
_RECENT = 30  # mentions
# An item that one mention alone holds is never in two clusters, so all of those are bit 0.
_ALL_BITS, _SHAREABLE_BITS = ~np.uint64(0), ~np.uint64(1)


class Leaves(NamedTuple):
    """The summaries of single mentions, board after board."""

    counts: Small  # [mentions, 16]
    bits: Ints  # the bits that are set, mention after mention
    bit_starts: Ints  # [mentions + 1]
    bounds: Ints  # [7]: the word at which each set begins
    logs: Floats  # log(1 + k), for every k that a feature can ask for

    @classmethod
    def of(cls, boards: Sequence[MentionTraits]) -> "Leaves":
        counts, held = zip(*map(_leaves, boards), strict=True)
        _, sets, bits = np.concatenate(held).T
        widths = np.zeros(6, np.int64)  # in words
        np.maximum.at(widths, sets, bits // 64 + 1)
        widths[_VOICES_HELD:] = widths[_VOICES_HELD:].max()  # they are compared with one another
        bounds = np.cumsum([0, *widths])
        each = [np.bincount(h[:, 0], minlength=len(c)) for c, h in zip(counts, held, strict=True)]
        bit_starts = np.concatenate([[0], *each]).cumsum()
        logs = np.log1p(np.arange(max(map(len, counts)) + 1)).astype(np.float32)
        return cls(np.concatenate(counts), 64 * bounds[sets] + bits, bit_starts, bounds, logs)


class Summaries(NamedTuple):
    """Of the games' nodes. They are brought up to date when a feature is asked for."""

    done: Ints  # [games]: how many nodes have one
    counts: Small  # [games, nodes, 16]
    sets: Bits  # [games, nodes, words]

    @classmethod
    def empty(cls, position: Position, leaves: Leaves) -> "Summaries":
        games, nodes = position.sizes.shape
        counts = np.empty((games, nodes, leaves.counts.shape[1]), np.int32)
        sets = np.empty((games, nodes, leaves.bounds[-1]), np.uint64)
        return cls(np.zeros(games, np.int64), counts, sets)


def write_cluster_features(
    leaves: Leaves,
    summaries: Summaries,
    position: Position,
    games: Ints,
    starts: Ints,
    offered: Offered,
    out: Floats,
    corner: tuple[int, int],
) -> None:
    """Row r is of game `games[r]`, whose leaves begin at `starts[r]`."""
    p, rows = position, as_records(out, corner, _ROW)
    forests = p.parts, p.nodes, p.leaders, p.since
    merges = offered.counts, offered.anaphors, offered.nodes
    room = np.empty(out.shape[1], np.int32), np.empty(_RECENT, np.int32)
    arrays: tuple[Any, ...] = (*leaves, *summaries, *forests, games, starts, *merges, *room, rows)
    _write(*arrays)


@lru_cache(maxsize=128)
def _leaves(t: MentionTraits) -> tuple[Small, Ints]:
    """The counts, and a row of (mention, set, bit) for each item that a mention holds."""
    order, is_i = np.arange(len(t.start)), t.person == 1
    # Persons count outside quotations alone, where "I" is the narrator.
    grammar = [of == k for of in (t.gender, t.number, t.person * ~t.quoted) for k in (1, 2, 3)]
    gendered, named = np.isin(t.gender, (words.MALE, words.FEMALE)), list(map(bool, t.names))
    others = [t.kind == PRONOUN, t.person < 3, gendered, named, order * 0 + 1, order, order]
    counts = np.array([*grammar, *others], np.int32).T.copy()

    def where(condition: Any, ids: Ints) -> list[list[int]]:
        return [[i] if i >= 0 else [] for i in np.where(condition, ids, -1).tolist()]

    voices = [where(np.isin(order, t.voice), order), where(is_i, t.voice), where(~is_i, t.voice)]
    heads, speakers = where(t.kind == NOMINAL, t.head_id), where(is_i, t.speaker_id)
    sets = [*_as_bits(t.names), *_as_bits(heads), *_as_bits(speakers), *_as_bits(*voices)]
    held = [(m, s, bit) for m in order.tolist() for s, of in enumerate(sets) for bit in of[m]]
    return counts, np.array(held, np.int64).reshape(-1, 3)


def _as_bits(*columns: Sequence[Iterable[Hashable]]) -> list[list[list[int]]]:
    """Each column has a set per mention. An item has the same bit in all of the columns."""
    holders = Counter(item for column in columns for items in column for item in items)
    shareable = (item for item, count in holders.items() if count > 1)
    bit_of = {item: bit for bit, item in enumerate(shareable, start=1)}
    return [[[bit_of.get(item, 0) for item in items] for items in column] for column in columns]


@kernel
def _write(  # plain arrays, since Numba takes microseconds to unpack a named tuple
    leaf_counts: Small,
    bits: Ints,
    bit_starts: Ints,
    bounds: Ints,
    logs: Floats,
    done: Ints,
    all_counts: Small,
    all_sets: Bits,
    parts: Small,
    node_counts: Ints,
    leaders: Small,
    since: Small,
    games: Ints,
    starts: Ints,
    merges: Ints,
    anaphors: Ints,
    nodes: Ints,
    gaps: Small,
    recent: Small,  # the leaders of the mentions just before an anaphor
    out: Records,
) -> None:
    for row in range(len(games)):
        g, first = games[row], starts[row]
        counts, sets = all_counts[g], all_sets[g]
        for node in range(done[g], node_counts[g]):
            if parts[g, node, 0] < 0:
                held = bits[bit_starts[first + node] : bit_starts[first + node + 1]]
                _summarise_mention(leaf_counts[first + node], held, counts[node], sets[node])
            else:
                _summarise_merge(counts, sets, parts[g, node, 0], parts[g, node, 1], node)
        done[g], newest, looked_from = node_counts[g], 0, -1
        for k in range(merges[row]):
            newest = max(newest, nodes[row, k, 1])
        for k in range(merges[row]):
            f, one, other = out[row, k], nodes[row, k, 0], nodes[row, k, 1]
            for side in range(2):
                of = counts[other if side else one]
                size = np.float32(of[_SIZE])
                f.sides[side, 0], f.sides[side, 1] = logs[of[_SIZE]] / 2, size == 1
                f.sides[side, 2] = np.float32(of[_PRONOUNS]) / size
                f.sides[side, 3] = of[_PRONOUNS] == of[_SIZE]
                f.sides[side, 4] = np.float32(of[_IN_DIALOGUE]) / size
                f.sides[side, 5], f.sides[side, 6] = of[_NAMED] > 0, of[_GENDERED] > 0
            _write_agreement(counts[one], counts[other], f)
            _write_shared(sets[one], sets[other], bounds, f)
            anaphor, theirs = anaphors[row, k], counts[other]
            if theirs[_FIRST] > anaphor:
                gaps[k], last_5, last_30 = theirs[_FIRST] - anaphor, 0, 0
            elif theirs[_SIZE] == 1 or theirs[_LAST] < anaphor - _RECENT:
                gaps[k] = gap = anaphor - theirs[_LAST]
                last_5, last_30 = int(gap <= 5), int(gap <= _RECENT)
            else:
                for back in range(_RECENT if anaphor != looked_from else 0):
                    recent[back] = _leader(leaders[g], since[g], anaphor - 1 - back, newest)
                looked_from, leader = anaphor, leaders[g, other]
                last_5, last_30 = _times(recent, leader, 5), _times(recent, leader, _RECENT)
                latest = min(theirs[_LAST], anaphor - 1)
                while _leader(leaders[g], since[g], latest, newest) != leader:
                    latest -= 1
                gaps[k] = anaphor - latest
            f.log_gap = logs[gaps[k]] / np.float32(3)
            f.log_in_last_5, f.log_in_last_30 = logs[last_5], logs[last_30] / 2
        for k in range(merges[row]):
            nearer = 0
            for rival in range(merges[row]):
                nearer += gaps[rival] < gaps[k]
            out[row, k].log_recency_rank = logs[nearer] if nearer < len(logs) else np.log1p(nearer)


@kernel
def _summarise_mention(own_counts: Small, held: Ints, counts: Small, sets: Bits) -> None:
    for c in range(len(counts)):
        counts[c] = own_counts[c]
    for w in range(len(sets)):
        sets[w] = 0
    for bit in held:
        sets[bit // 64] |= np.uint64(1) << np.uint64(bit % 64)


@kernel
def _summarise_merge(counts: Small, sets: Bits, a: int, b: int, node: int) -> None:
    for c in range(_FIRST):
        counts[node, c] = counts[a, c] + counts[b, c]
    counts[node, _FIRST] = min(counts[a, _FIRST], counts[b, _FIRST])
    counts[node, _LAST] = max(counts[a, _LAST], counts[b, _LAST])
    for w in range(sets.shape[1]):
        sets[node, w] = sets[a, w] | sets[b, w]


@kernel
def _write_agreement(one: Small, other: Small, f: Any) -> None:
    """The shares of pairs that agree and that clash, shrunk where there are few."""
    for kind in range(3):
        ours = theirs = agreeing = 0
        for c in range(3 * kind, 3 * kind + 3):
            ours, theirs, agreeing = ours + one[c], theirs + other[c], agreeing + one[c] * other[c]
        weight = np.float32(2) / np.float32(ours * theirs + 1)
        f.grammar[kind, 0] = weight * np.float32(agreeing)
        f.grammar[kind, 1] = weight * np.float32(ours * theirs - agreeing)


@kernel
def _write_shared(one: Bits, other: Bits, bounds: Ints, f: Any) -> None:
    both, ours, theirs = _overlap(one, other, bounds, _NAMES, _NAMES)
    f.share_a_name, f.names_nest = both, both & (not (ours & theirs))
    f.names_differ = ours & theirs & (not both)
    f.share_a_head = _overlap(one, other, bounds, _HEADS, _HEADS)[0]
    both, ours, theirs = _overlap(one, other, bounds, _SPEAKERS, _SPEAKERS)
    f.share_a_speaker, f.speakers_differ = both, ours & theirs & (not both)
    f.one_is_i_of_other = (
        _overlap(one, other, bounds, _VOICES_OF_I, _VOICES_HELD)[0]
        | _overlap(one, other, bounds, _VOICES_HELD, _VOICES_OF_I)[0]
    )
    f.one_is_said_by_other = (
        _overlap(one, other, bounds, _VOICES_OF_OTHERS, _VOICES_HELD)[0]
        | _overlap(one, other, bounds, _VOICES_HELD, _VOICES_OF_OTHERS)[0]
    )


@kernel
def _overlap(one: Bits, other: Bits, bounds: Ints, ours: int, theirs: int) -> tuple[Any, Any, Any]:
    """Whether any item is in both sets, in our set alone, and in their set alone."""
    both = only_ours = only_theirs = np.uint64(0)
    word, shareable = 0, _SHAREABLE_BITS
    while bounds[ours] + word < bounds[ours + 1]:
        a, b = one[bounds[ours] + word], other[bounds[theirs] + word]
        common = a & b & shareable
        both, only_ours = both | common, only_ours | (a ^ common)
        only_theirs |= b ^ common
        word, shareable = word + 1, _ALL_BITS
    return both != 0, only_ours != 0, only_theirs != 0


@kernel
def _leader(leaders: Small, since: Small, mention: int, newest: int) -> int:
    """As it was when this node was the newest. Before the text's start there is none."""
    while mention >= 0 and leaders[mention] != mention and since[mention] <= newest:
        mention = leaders[mention]
    return mention


@kernel
def _times(recent: Small, leader: int, among: int) -> int:
    times = 0
    for back in range(among):
        times += recent[back] == leader
    return times
