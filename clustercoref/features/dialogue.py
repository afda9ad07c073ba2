"""Which party of a dialogue each mention seems to stand for."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from clustercoref.document import Document, Span
from clustercoref.features import words
from clustercoref.features.mentions import PRONOUN, Ints, MentionTraits, mention_traits
from clustercoref.features.pairs import Floats

DIALOGUE_FEATURES = 7
_LABEL_TOKENS, _STAMP_TOKENS = 4, 8
_TURN_TOKENS = 200  # after a label; "Note:" in a book must not speak all the rest
_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile("(?<=[a-z])(?=[A-Z])")  # as in "JohnRoberts"
_TIME, _IN_STAMP = re.compile(r"\d?\d:\d\d"), re.compile(r"\d*\W[\W\d]*|[AaPp][Mm]")
_GREETINGS = frozenset(["dear", "hello", "hey", "hi"])
_SETS_OFF = frozenset([*',.!?:;“”"—', "--", "..."])


class Parties(NamedTuple):
    """Arrays with an entry per mention, in which -1 means unknown."""

    speaker: Ints  # the party who says it
    party: Ints  # the speaker for "I", the other party for "you", or the one that it names
    is_you: Ints
    called: Ints  # for "you", the nearest mention in the same speech that may address someone

    def features(self, i: Ints, j: Ints) -> Floats:
        """[pairs, DIALOGUE_FEATURES]. Who "you" is is a guess, so it has columns of its own."""
        you = (self.is_you[i] | self.is_you[j]) > 0
        same, other = _same_and_other(self.party, i, j)
        flags = [
            *_same_and_other(self.speaker, i, j),
            *(party & kind for party in (same, other) for kind in (you, ~you)),
            (self.called[i] == j) | (self.called[j] == i),
        ]
        return np.stack(flags, axis=1).astype(np.float32)


@lru_cache(maxsize=128)
def parties_of(document: Document, mentions: tuple[Span, ...]) -> Parties:
    t = mention_traits(document, mentions)
    turns = [(name, len([*run])) for name, run in groupby(speakers_of(document))]
    ids = {name: i for i, name in enumerate(dict.fromkeys(name for name, _ in turns if name))}
    speakers = np.array([ids.get(name, -1) for name, _ in turns], np.int64)
    turn = np.cumsum([length for _, length in turns]).searchsorted(t.start, "right")
    is_i, is_you = (t.person == 1) & (t.number == words.SINGULAR), t.person == 2
    named = _named(document, t, ids)
    party = np.select([is_i, is_you], [speakers[turn], _hearers(speakers)[turn]], named)
    speech = turn + t.turn * t.quoted * (len(turns) + 1)
    return Parties(speakers[turn], party, is_you.astype(np.int64), _called(document, t, speech))


def speakers_of(document: Document) -> list[str]:
    """Each token's speaker: the one given, or else that of a label such as "Mira:" before it."""
    if document.speakers:
        return list(document.speakers)
    tokens, speakers = document.tokens, list[str]()
    name, since, spellings = "", 0, dict[str, str]()
    for start, end in document.sentences:
        if label := _label(tokens[start : min(end, start + _STAMP_TOKENS + _LABEL_TOKENS + 1)]):
            name, since = spellings.setdefault(label.casefold(), label), start
        speakers += [name if start - since < _TURN_TOKENS else ""] * (end - start)
    return speakers


def _label(opening: Sequence[str]) -> str:
    """The name before a sentence's colon, without a chat's time stamp. "Dear Tom:" is no label."""
    if any(map(_TIME.match, opening)):
        parted = (":" if word == "):" else word for word in opening)  # tokenised as a smiley
        opening = [word for word in parted if word == ":" or not _IN_STAMP.fullmatch(word)]
    label = opening[: opening.index(":")] if ":" in opening else ()
    if not 0 < len(label) <= _LABEL_TOKENS or label[0].lower() in _GREETINGS:
        return ""
    is_name = len(label) == 1 or not any(word[:1].islower() for word in label)
    return " ".join(label) if is_name else ""


def _hearers(speakers: Ints) -> Ints:
    """For each turn, the party that spoke last before its speaker, or failing that, next."""
    hearers = np.full(len(speakers), -1)
    spoken = np.flatnonzero(speakers >= 0)
    parties = [(party, [*run]) for party, run in groupby(spoken, speakers.__getitem__)]
    for k, (_, turns) in enumerate(parties if len(parties) > 1 else ()):
        hearers[turns] = parties[k - 1 if k else 1][0]
    return hearers


def _named(document: Document, t: MentionTraits, ids: dict[str, int]) -> Ints:
    """The one party, if any, whose name holds the mention's head."""
    owners: dict[str, int] = {}
    for name, party in ids.items():
        for word in set(_WORD.findall(f"{name} {_HUMP.sub(' ', name)}".lower())):
            owners[word] = -1 if word in owners else party
    found = [owners.get(document.tokens[head].lower(), -1) for head in t.head]
    return np.where(t.kind == PRONOUN, -1, np.array(found, np.int64))


def _called(document: Document, t: MentionTraits, speech: Ints) -> Ints:
    """A name or a short noun that closes a phrase may be an address: "Thank you, Greta."."""
    tokens, ends = document.tokens, {end for _, end in document.sentences}

    def begins(start: int) -> bool:  # it may follow a word, as in "Hi Tom"
        return any(i <= 0 or i in ends or tokens[i - 1] in _SETS_OFF for i in (start, start - 1))

    def closes(start: int, end: int) -> bool:
        if end not in ends and tokens[end] == ":":  # a speaker's label, unless it is greeted
            return start > 0 and tokens[start - 1].lower() in _GREETINGS
        return end in ends or tokens[end] in _SETS_OFF

    set_off = [
        begins(start) and closes(start, end)
        for start, end in zip(t.start.tolist(), t.end.tolist(), strict=True)
    ]
    short = (t.kind != PRONOUN) & (t.end - t.start <= _LABEL_TOKENS)
    calls, called = np.flatnonzero(np.array(set_off, bool) & short), np.full(len(t.start), -1)
    for you in np.flatnonzero(t.person == 2):
        place = calls.searchsorted(you)
        near = [
            call for call in calls[max(place - 1, 0) : place + 1] if speech[call] == speech[you]
        ]
        called[you] = min(near, key=lambda c: abs(t.sentence[c] - t.sentence[you]), default=-1)
    return called


def _same_and_other(values: Ints, i: Ints, j: Ints) -> tuple[np.ndarray, np.ndarray]:
    ours, theirs = values[i], values[j]
    known = np.minimum(ours, theirs) >= 0
    return known & (ours == theirs), known & (ours != theirs)
