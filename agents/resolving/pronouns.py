"""What the words around an English pronoun say of it."""

from collections.abc import Collection
from enum import Enum, auto

from clustercoref.agents.resolving import english
from clustercoref.document import Span
from clustercoref.features import words
from clustercoref.formats.text import Tokenised

_PLAIN = frozenset(["he", "him", "she", "it", "they", "them"])
_POSSESSIVE = frozenset(["his", "hers", "its", "their", "theirs"])
_NO_WOMAN = frozenset(["he", "him", "his", "it", "its"])
_NEAR = 40  # tokens
_VERB_GROUP = english.AUXILIARIES | english.NEGATIONS
_ENDS_A_PHRASE = frozenset(["", "...", "--", *".,;:!?)]…—”’"])


class Use(Enum):
    PLAIN = auto()
    POSSESSIVE = auto()


class Pronouns:
    def __init__(self, source: Tokenised) -> None:
        self._source = source
        self._tokens = source.with_paired_quotes().tokens
        self._phrase_starts = {a for a, b in source.document.mentions if b - a > 1}
        self._no_woman = {
            i
            for cluster in source.document.clusters
            if any(b - a == 1 and self._word(a) in _NO_WOMAN for a, b in cluster)
            for span in cluster
            for i in range(*span)
        }

    def uses(self, cluster: Collection[Span]) -> dict[int, Use]:
        """The entity's third-person pronouns in whose place a name is sure to fit."""
        starts, start_by_end = {a for a, _ in cluster}, {b: a for a, b in cluster}
        uses, own = {}, {i for span in cluster for i in range(*span)}
        for i in (a for a, b in cluster if b - a == 1):
            word = self._word(i)
            if word == "her":
                use = self._use_of_her(i, start_by_end, own)
            elif word == "it" and self._may_be_an_event(i):
                use = None
            else:
                use = (
                    Use.PLAIN if word in _PLAIN else Use.POSSESSIVE if word in _POSSESSIVE else None
                )
            is_equated = self._word(i + 1) in ("is", "was", "are", "were") and i + 2 in starts
            if use and not (is_equated or self._is_attached(i) or self._is_a_tag(i)):
                uses[i] = use
        return uses

    def _word(self, i: int) -> str:
        return words.fold(self._tokens[i]) if 0 <= i < len(self._tokens) else ""

    def _is_attached(self, i: int) -> bool:
        """As in "he'll", "she-wolf", "his/her", "he or she" and "them both"."""
        text, (start, end) = self._source.text, self._source.offsets[i]
        sides = text[max(start - 2, 0) : start][::-1], text[end : end + 2]
        return (
            any(side[:1].isalnum() or (side[1:].isalnum() and side[0] in "-/'’") for side in sides)
            or self._word(i + 1) in english.CLITICS
            or (self._word(i + 1) in ("both", "all") and self._word(i) in ("they", "them", "it"))
            or any(
                self._word(i + d) == "or" and self._word(i + 2 * d) in words.PRONOUNS
                for d in (-1, 1)
            )
        )

    def _is_a_tag(self, i: int) -> bool:
        """As in ", isn't it?"."""
        before = self._before_verbs(i)
        return (
            before < i - 1 and self._word(before) == "," and self._word(i + 1) in ("?", ".", "not")
        )

    def _before_verbs(self, i: int) -> int:
        """The last token before this one that is no auxiliary or negation."""
        i -= 1
        while self._word(i) in _VERB_GROUP:
            i -= 1
        return i

    def _may_be_an_event(self, i: int) -> bool:
        """As in "predicted it" and "it happened", where a link to a noun may be wrong."""
        verb = i + 1
        while self._word(verb) in _VERB_GROUP or self._word(verb) in ("been", "be", "all"):
            verb += 1
        return (
            self._word(i - 1) in english.BEFORE_AN_EVENT
            or self._word(verb) in english.AFTER_AN_EVENT
            or (self._word(i + 1) == "coming" and self._word(i - 1) in ("see", "saw", "seen"))
        )

    def _use_of_her(self, i: int, start_by_end: dict[int, int], own: set[int]) -> Use | None:
        """None where it can be read both ways: "gave her flowers", "called her back"."""
        before, after = self._word(i - 1), self._word(i + 1)
        if i in self._phrase_starts and after not in ("and", "or", ",", *english.RELATIVES):
            return Use.POSSESSIVE
        if after in _ENDS_A_PHRASE or after in english.MORE_AFTER_OBJECTS:
            return Use.PLAIN
        if not words.may_begin_noun(after):
            is_sure = after[0].isalpha() and after != "every" and self._word(i + 2) != "-"
            return Use.PLAIN if is_sure else None
        if before in words.CONJUNCTIONS - {"and"} or self._tokens[i] == "Her":
            return Use.POSSESSIVE  # an object would not open its clause
        is_derived = after.endswith(("ly", "ing", "ed")) and after not in ("family", "bed")
        is_in_doubt = is_derived or after in english.NOT_ONLY_IN_NOUN_PHRASES or after[0].isdigit()
        if not (is_in_doubt or before in english.TWO_PLACE_VERBS):
            return Use.POSSESSIVE
        # With the same woman as the subject, an object would be "herself". But if it is an object,
        # then the link to the subject is wrong, so there must be nobody else whom it could mean.
        subject = start_by_end.get(self._before_verbs(i - 1) + 1)
        if subject is None or not self._opens_clause(subject) or before in words.PREPOSITIONS:
            return None
        may_be_an_object = is_in_doubt or before not in english.VERBS_OF_HAVING
        return None if may_be_an_object and self._has_a_rival(i, own) else Use.POSSESSIVE

    def _has_a_rival(self, i: int, own: set[int]) -> bool:
        """Whether the words before "her" may name another woman."""
        others = (
            k for k in range(max(i - _NEAR, 0), i) if k not in own and k not in self._no_woman
        )
        return any(
            self._word(k) in words.FEMALE_WORDS | {"she", "her"}
            or (self._tokens[k].istitle() and self._word(k) not in english.NO_NAMES)
            for k in others
        )

    def _opens_clause(self, i: int) -> bool:
        before = self._word(i - 1)
        return self._word(i) == "she" or not before.isalpha() or before in words.CONJUNCTIONS
