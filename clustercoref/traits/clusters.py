"""Features of a merge that only the two whole clusters show."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from math import log1p
from struct import pack
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercoref.traits import words
from clustercoref.traits.mentions import NOMINAL, PRONOUN, Ints, MentionTraits

Cluster = tuple[int, ...]
CLUSTER_FEATURES = 32


class _Summary(NamedTuple):
    members: frozenset[int]
    own: bytes  # its seven features, packed
    # Counts of three genders, numbers and persons. Persons count outside quotations alone, where
    # "I" is the narrator.
    grammar: tuple[int, ...]
    names: frozenset[str]
    heads: frozenset[int]
    # Who says the cluster's "I", by speaker or by mention, and who says its other words.
    speakers: frozenset[int]
    own_voices: frozenset[int]
    other_voices: frozenset[int]


def cluster_features(
    traits: MentionTraits, candidates: Sequence[tuple[Cluster, Cluster]], anaphors: Sequence[int]
) -> NDArray[np.float32]:
    """[candidates, CLUSTER_FEATURES] for the candidates of one step."""
    places = [bisect_left(b, i) for (_, b), i in zip(candidates, anaphors, strict=True)]
    gaps = [
        abs(i - b[p - 1 if p else 0])
        for (_, b), i, p in zip(candidates, anaphors, places, strict=True)
    ]
    by_recency, summarised = sorted(gaps), None
    rows = bytearray()  # numpy reads packed floats several times faster than a list of them
    for (one, other), anaphor, place, gap in zip(candidates, anaphors, places, gaps, strict=True):
        if one is not summarised:  # most agendas offer one cluster with many others
            summarised, a = one, _summary(traits, one)
            members, own, grammar, names, heads, speakers, own_voices, other_voices = a
        b = _summary(traits, other)
        share_a_name = not names.isdisjoint(b.names)
        share_a_speaker = not speakers.isdisjoint(b.speakers)
        rows += own + b.own + _agreement(grammar, b.grammar)
        rows += pack(
            "12f",
            share_a_name,
            share_a_name and (names <= b.names or b.names <= names),
            not share_a_name and bool(names and b.names),
            not heads.isdisjoint(b.heads),
            share_a_speaker,
            not share_a_speaker and bool(speakers and b.speakers),
            not (own_voices.isdisjoint(b.members) and members.isdisjoint(b.own_voices)),
            not (other_voices.isdisjoint(b.members) and members.isdisjoint(b.other_voices)),
            # How lately and how often the antecedent's cluster was mentioned.
            log1p(gap) / 3,
            log1p(bisect_left(by_recency, gap)),
            log1p(place - bisect_left(other, anaphor - 5)),
            log1p(place - bisect_left(other, anaphor - 30)) / 2,
        )
    return np.frombuffer(rows, dtype=np.float32).reshape(-1, CLUSTER_FEATURES)


@lru_cache(maxsize=4096)
def _agreement(one: tuple[int, ...], other: tuple[int, ...]) -> bytes:
    """In gender, number and person: the shares of pairs that agree and that clash, shrunk where
    there are few."""
    shares = []
    for start in (0, 3, 6):
        (a, b, c), (x, y, z) = one[start : start + 3], other[start : start + 3]
        pairs, agreeing = (a + b + c) * (x + y + z), a * x + b * y + c * z
        shares += [2 * agreeing / (pairs + 1), 2 * (pairs - agreeing) / (pairs + 1)]
    return pack("6f", *shares)


@lru_cache(maxsize=4096)
def _summary(traits: MentionTraits, cluster: Cluster) -> _Summary:
    counts_by_mention, sets_by_mention = _by_mention(traits)
    counts = counts_by_mention.take(cluster, axis=0).sum(axis=0).tolist()
    pronouns, in_dialogue = counts[9:]
    names, heads, speakers, own_voices, other_voices = (
        frozenset().union(*map(sets.__getitem__, cluster)) for sets in sets_by_mention
    )
    size = len(cluster)
    gendered = bool(counts[words.MALE - 1] or counts[words.FEMALE - 1])
    own = (log1p(size) / 2, size == 1, pronouns / size, pronouns == size, in_dialogue / size)
    return _Summary(
        frozenset(cluster),
        pack("7f", *own, bool(names), gendered),
        tuple(counts[:9]),
        *(names, heads, speakers, own_voices, other_voices),
    )


@lru_cache(maxsize=128)
def _by_mention(t: MentionTraits) -> tuple[Ints, list[list[frozenset[Any]]]]:
    """What each mention adds to its cluster's counts, and to its sets."""

    def where(condition: NDArray[np.bool_], ids: Ints) -> list[frozenset[Any]]:
        return [frozenset([i] if i >= 0 else []) for i in np.where(condition, ids, -1).tolist()]

    grammar = (t.gender, t.number, t.person * ~t.quoted)
    flags = [values == value for values in grammar for value in (1, 2, 3)]
    counts = np.stack([*flags, t.kind == PRONOUN, t.person < 3], axis=1).astype(np.int64)
    first = t.person == 1
    heads, speakers = where(t.kind == NOMINAL, t.head_id), where(first, t.speaker_id)
    return counts, [t.names, heads, speakers, where(first, t.voice), where(~first, t.voice)]
