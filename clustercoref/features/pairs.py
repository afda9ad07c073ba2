"""Surface features of pairs of mentions. All are 0 or 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel
from clustercoref.errors import InputError
from clustercoref.features.mentions import Ints, MentionTraits

Floats = NDArray[np.float32]
Records = NDArray[Any]

_MENTIONS, _SENTENCES = (2, 3, 4, 6, 9, 16, 32, 64, 128), (1, 2, 3, 5, 10)
_TOKENS, _QUOTATIONS = (1, 2, 4, 10, 30, 100), (0, 1, 2, 3)
_STEPPED = {
    "mentions_apart_at_least": _MENTIONS,
    "sentences_apart_at_least": _SENTENCES,
    "tokens_apart_at_least": _TOKENS,
    "quotations_apart": _QUOTATIONS,
}
_FIELDS = """
    mentions_apart_at_least sentences_apart_at_least tokens_apart_at_least
    same_words same_core same_head same_first_name same_name other_name
    same_pronoun_family other_pronoun_family nested same_start
    same_gender other_gender other_number other_person same_speaker other_speaker
    one_is_quoted quotations_apart quotations_apart_odd same_voice other_voice
    anaphor_is_i_of_antecedent antecedent_is_i_of_anaphor
    anaphor_said_by_antecedent antecedent_said_by_anaphor
    anaphor_is_you_of_last_voice antecedent_is_you_of_next_voice
    anaphor_is_i_of_same_words i_and_you
""".split()
_ROW = np.dtype([(f, "f4", (len(_STEPPED[f]),) if f in _STEPPED else ()) for f in _FIELDS])
LINK_FEATURE_NAMES = tuple(
    name for f in _FIELDS for name in [f"{f}_{step}" for step in _STEPPED.get(f, ())] or [f]
)
"""The name of each column of `State.link_features`."""
PAIR_FEATURES = len(LINK_FEATURE_NAMES)
_OVERLAP = [
    LINK_FEATURE_NAMES.index(name)
    for name in ("same_core", "same_first_name", "same_name", "other_name")
]


def pair_features(traits: MentionTraits, anaphors: Ints, antecedents: Ints) -> Floats:
    """[pairs, PAIR_FEATURES]. Without word lists, the columns about names hold the overlap."""
    rows = np.empty((1, len(anaphors), PAIR_FEATURES), np.float32)
    i, j = (np.ascontiguousarray(end[None], np.int64) for end in (anaphors, antecedents))
    if i.shape != j.shape or i.ndim != 2 or any(_outside(end, traits) for end in (i, j)):
        raise InputError(f"each pair must be two of the {len(traits.start)} mentions")
    write_pair_features(traits.records, np.zeros(1, np.int64), i, j, rows, (0, 0))
    features: Floats = rows[0]
    if traits.overlap:
        features[:, _OVERLAP] = traits.overlap.features(i[0], j[0])
    return features


def _outside(mentions: Ints, traits: MentionTraits) -> bool:
    return bool(((mentions < 0) | (mentions >= len(traits.start))).any())


def write_pair_features(
    mentions: Records,
    starts: Ints,
    anaphors: Ints,
    antecedents: Ints,
    out: Floats,
    corner: tuple[int, int],
) -> None:
    """Row r pairs mentions that count from `starts[r]`, up to its first anaphor of -1."""
    _write(mentions, starts, anaphors, antecedents, as_records(out, corner, _ROW))


def as_records(table: Floats, corner: tuple[int, int], kind: np.dtype[Any]) -> Records:
    """A view of `table[:, column:, feature:]` with a record for each cell, whose fields name it."""
    (column, feature), (rows, columns, _), strides = corner, table.shape, table.strides
    start = (column * strides[1] + feature * strides[2]) * (table.size > 0)
    return np.ndarray((rows, columns - column), kind, table, start, strides[:2])


@kernel
def _write(
    mentions: Records, starts: Ints, anaphors: Ints, antecedents: Ints, out: Records
) -> None:
    for row in range(len(anaphors)):
        for k in range(anaphors.shape[1]):
            i, j = anaphors[row, k], antecedents[row, k]
            if i < 0:
                break
            a, b, f = mentions[starts[row] + i], mentions[starts[row] + j], out[row, k]
            for step in range(len(_MENTIONS)):
                f.mentions_apart_at_least[step] = abs(i - j) >= _MENTIONS[step]
            for step in range(len(_SENTENCES)):
                f.sentences_apart_at_least[step] = abs(a.sentence - b.sentence) >= _SENTENCES[step]
            for step in range(len(_TOKENS)):
                f.tokens_apart_at_least[step] = abs(a.start - b.end) >= _TOKENS[step]

            f.same_words, f.same_core = _same(a.noun_words, b.noun_words), _same(a.core, b.core)
            f.same_head = _same(a.head, b.head)
            f.same_first_name = _same(a.first_name, b.first_name)
            names, alike = a.is_name * b.is_name, max(f.same_head, f.same_first_name)
            f.same_name, f.other_name = names * alike, names * (1 - alike)
            f.nested, f.same_start = (a.start < b.end) & (b.start < a.end), a.start == b.start

            f.same_pronoun_family = _same(a.family, b.family)
            f.other_pronoun_family = _differ(a.family, b.family)
            f.same_gender, f.other_gender = _same(a.gender, b.gender), _differ(a.gender, b.gender)
            f.other_number, f.other_person = _differ(a.number, b.number), a.person != b.person
            f.same_speaker = _same(a.speaker, b.speaker)
            f.other_speaker = _differ(a.speaker, b.speaker)

            # A quotation's voice is the mention that says it.
            quoted, apart = min(a.quotation, b.quotation) >= 0, abs(a.quotation - b.quotation)
            f.one_is_quoted = (a.quotation < 0) != (b.quotation < 0)
            for step in range(len(_QUOTATIONS)):
                f.quotations_apart[step] = quoted & (apart == _QUOTATIONS[step])
            f.quotations_apart_odd = quoted * (apart & 1)
            f.same_voice = _same(a.voice_words, b.voice_words)
            f.other_voice = _differ(a.voice_words, b.voice_words)
            f.anaphor_is_i_of_antecedent, f.antecedent_is_i_of_anaphor = a.i_of == j, b.i_of == i
            f.anaphor_said_by_antecedent = a.said_by == j
            f.antecedent_said_by_anaphor = b.said_by == i
            f.anaphor_is_you_of_last_voice = a.you_of_last == j
            f.antecedent_is_you_of_next_voice = b.you_of_next == i
            f.anaphor_is_i_of_same_words = (a.person == 1) & (a.voice_words == b.words)
            f.i_and_you = a.person + b.person == 3


@kernel
def _same(one: int, other: int) -> bool:
    return (one == other) & (one >= 0)


@kernel
def _differ(one: int, other: int) -> bool:
    return (one != other) & (min(one, other) >= 0)
