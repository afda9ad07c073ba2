"""Surface features of single mentions. All are 0 or 1."""

import numpy as np
from numpy.typing import NDArray

from clustercoref.features import words
from clustercoref.features.mentions import NAME, NOMINAL, Ints, MentionTraits

Flags = NDArray[np.bool_]
MENTION_FEATURES = 27


def mention_features(traits: MentionTraits) -> Flags:
    """[mentions, MENTION_FEATURES]"""
    order = np.arange(len(traits.start))
    flags = [
        *(traits.family == family for family in range(1, words.PRONOUN_FAMILIES)),
        traits.kind == NAME,
        traits.kind == NOMINAL,
        traits.gender == words.MALE,
        traits.gender == words.FEMALE,
        traits.number == words.PLURAL,
        traits.definite > 0,
        traits.indefinite > 0,
        traits.quoted,
        traits.speaks,
        traits.voice >= 0,
        *_at_least(traits.end - traits.start, 2, 3, 4, 6, 10),
        *_at_least(order, 1, 4, 16),
        _seen_before(traits.text_id),
        _seen_before(traits.head_id),
    ]
    return np.stack(flags, axis=-1)


def compatible(traits: MentionTraits, i: Ints, j: Ints) -> Flags:
    """Whether nothing in person, gender or number speaks against a pair."""
    clashes = [
        (values[i] != values[j]) & (values[i] != words.UNKNOWN) & (values[j] != words.UNKNOWN)
        for values in (traits.person, traits.gender, traits.number)
    ]
    return np.asarray(~np.any(clashes, axis=0))


def _at_least(values: Ints, *thresholds: int) -> list[Flags]:
    return [values >= threshold for threshold in thresholds]


def _seen_before(ids: Ints) -> Flags:
    seen = np.ones(len(ids), dtype=np.bool_)
    seen[np.unique(ids, return_index=True)[1]] = False
    return seen
