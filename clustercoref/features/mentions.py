"""What the surface of the text says about each mention."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercoref.document import Document, Span
from clustercoref.features import words
from clustercoref.features.heads import head_word
from clustercoref.features.languages import Lexicon, lexicon_of
from clustercoref.features.overlap import Overlap, stem, wording
from clustercoref.features.quotes import find_quotes, find_speakers

Ints = NDArray[np.int64]
PRONOUN, NAME, NOMINAL = 0, 1, 2
KINDS = ("pronoun", "name", "nominal")


class MentionTraits:
    """Arrays with an entry per mention. Equal ids mean equal strings, and -1 means none.

    Without `word_lists` they are read alike in every language: from no list, capital or parse.
    """

    overlap: Overlap | None = None  # only without word lists

    def __init__(
        self, document: Document, mentions: Sequence[Span], word_lists: bool = True
    ) -> None:
        self.start = _ints(mention.start for mention in mentions)
        self.end = _ints(mention.end for mention in mentions)
        self.sentence = np.searchsorted([s.end for s in document.sentences], self.start, "right")
        speakers = document.speakers
        self.speaker_id = _ids((speakers and speakers[m.start]) or None for m in mentions)
        quotes = find_quotes(document.tokens)
        if word_lists:
            self._read_words(document, mentions)
            speaking = find_speakers(document, quotes, mentions)
        else:
            self._read_characters(document.tokens, mentions)
            speaking = [-1] * len(quotes)

        # How many quotations have begun by each mention, and whether it is inside the last one.
        self.turn = np.searchsorted([quote.start for quote in quotes], self.start, "right")
        self.quoted = self.start < _ints([0, *(quote.end for quote in quotes)])[self.turn]
        # The mention that speaks a mention's quotation, the one before it and the one after it.
        by_turn = _ints([-1, -1, *speaking, -1])
        self.voice, self.previous_voice, self.next_voice = (
            np.where(self.quoted, by_turn[self.turn + 1 + step], -1) for step in (0, -1, 1)
        )
        self.speaks = np.isin(np.arange(len(mentions)), speaking)

    def _read_words(self, document: Document, mentions: Sequence[Span]) -> None:
        tokens, lexicon = document.tokens, lexicon_of(document)
        heads = [head_word(document, mention) for mention in mentions]
        lowered = [tuple(map(words.fold, tokens[start:end])) for start, end in mentions]
        # A mention's core ends at its head: "the old king" of "the old king of Spain".
        cores = [tokens[m.start : head + 1] for m, head in zip(mentions, heads, strict=True)]
        pronouns = [lexicon.pronouns.get(text[0]) if len(text) == 1 else None for text in lowered]
        grammar = [
            p or _noun_grammar(core, lexicon) for p, core in zip(pronouns, cores, strict=True)
        ]

        self.head = _ints(heads)
        self.text_id = _ids(lowered)
        self.head_id = _ids(words.fold(tokens[head]) for head in heads)
        self.core_id = _ids(tuple(map(words.fold, core)) for core in cores)
        self.family, self.person, self.gender, self.number = (
            _ints(traits[i] for traits in grammar) for i in range(4)
        )
        self.names = [
            frozenset() if p else _name_words(core, lexicon) or _tagged_name(document, head)
            for p, core, head in zip(pronouns, cores, heads, strict=True)
        ]
        self.kind = np.where(
            self.family > 0, PRONOUN, _ints(NAME if names else NOMINAL for names in self.names)
        )
        self.first_name_id = _ids(
            next((word for word in core if word in names), None)
            for core, names in zip(cores, self.names, strict=True)
        )
        self.definite = _ints(text[0] in lexicon.definite for text in lowered)
        self.indefinite = _ints(text[0] in lexicon.indefinite for text in lowered)

    def _read_characters(self, tokens: Sequence[str], mentions: Sequence[Span]) -> None:
        """Every mention is a nominal of unknown grammar, whose last word stands for its head."""
        texts = [tokens[start:end] for start, end in mentions]
        self.head, self.overlap = self.end - 1, Overlap([wording(text) for text in texts])
        self.text_id = _ids("".join(map(stem, text)) for text in texts)
        self.head_id = _ids(stem(text[-1]) for text in texts)
        # Pruning pairs the mentions that share one of these.
        self.names = [frozenset([stem(max(text, key=len))]) for text in texts]
        zeros = np.zeros(len(mentions), np.int64)
        self.family = self.person = self.gender = self.number = zeros
        self.definite = self.indefinite = zeros
        self.core_id = self.first_name_id = zeros - 1
        self.kind = zeros + NOMINAL

    @cached_property
    def records(self) -> NDArray[Any]:
        """What the pair features' kernel reads. -1 stands for none, or unknown."""
        noun, speaking, addressing = self.kind != PRONOUN, self.person == 1, self.person == 2
        columns = {
            "start": self.start,
            "end": self.end,
            "sentence": self.sentence,
            "words": self.text_id,
            "noun_words": np.where(noun, self.text_id, -1),
            "core": np.where(noun, self.core_id, -1),
            "head": np.where(noun, self.head_id, -1),
            "first_name": self.first_name_id,
            "is_name": self.kind == NAME,
            "family": self.family - 1,
            "gender": self.gender - 1,
            "number": self.number - 1,
            "person": self.person,
            "speaker": self.speaker_id,
            "quotation": np.where(self.quoted, self.turn, -1),
            "voice_words": np.where(self.voice >= 0, self.text_id[self.voice], -1),
            "i_of": np.where(speaking, self.voice, -1),
            "said_by": np.where(speaking, -1, self.voice),
            "you_of_last": np.where(addressing, self.previous_voice, -1),
            "you_of_next": np.where(addressing, self.next_voice, -1),
        }
        table = np.stack(list(columns.values()), axis=1).astype(np.int32)
        return table.view([(name, "i4") for name in columns])[:, 0].copy()


def mention_traits(
    document: Document, mentions: tuple[Span, ...], word_lists: bool = True
) -> MentionTraits:
    return _remembered(document, mentions, word_lists)  # one entry, however it was asked for


_remembered = lru_cache(maxsize=128)(MentionTraits)


def _noun_grammar(core: Sequence[str], lexicon: Lexicon) -> words.Pronoun:
    head, is_name = core[-1].lower(), core[-1][:1].isupper()
    clues = {head, *map(str.lower, _after_possessor(core, lexicon) if is_name else ())}
    male, female = bool(clues & lexicon.male), bool(clues & lexicon.female)
    gender = words.UNKNOWN if male == female else words.MALE if male else words.FEMALE
    inflected = head.endswith(lexicon.plural_endings) and not head.endswith(("ss", "us"))
    plural = lexicon.conjunction in core or head in lexicon.plurals or (inflected and not is_name)
    plural = plural or head.endswith(("们", "們")) or not words.CHINESE_AND.isdisjoint(core[1:-1])
    return words.Pronoun(0, 3, gender, words.PLURAL if plural else words.SINGULAR)


def _after_possessor(core: Sequence[str], lexicon: Lexicon) -> Sequence[str]:
    endings = [i for i, word in enumerate(core[:-1]) if word in lexicon.possessive_endings]
    return core[endings[-1] + 1 :] if endings else core


def _name_words(core: Sequence[str], lexicon: Lexicon) -> frozenset[str]:
    if not core[-1][:1].isupper():
        return frozenset()
    common = (lexicon.titles, lexicon.definite, lexicon.indefinite, lexicon.pronouns)
    return frozenset(
        word
        for word in _after_possessor(core, lexicon)
        if word[:1].isupper() and not any(words.fold(word) in listed for listed in common)
    )


def _tagged_name(document: Document, head: int) -> frozenset[str]:
    """Chinese has no capitals, but its treebank tags proper nouns."""
    return frozenset(
        [document.tokens[head]] if document.tags and document.tags[head] == "NR" else []
    )


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, dtype=np.int64)


def _ids(values: Iterable[Hashable]) -> Ints:
    ids: dict[Hashable, int] = {None: -1}
    return _ints(ids.setdefault(value, len(ids)) for value in values)
