"""Which of an entity's mentions can stand in for its pronouns."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from clustercoref.agents.resolving import english
from clustercoref.document import Span
from clustercoref.features import words
from clustercoref.features.heads import head_word
from clustercoref.formats.text import Tokenised

_LONGEST_NAME = 6  # tokens; a longer phrase is cut after its head
_DETERMINERS = words.DEFINITE | words.POSSESSIVES | {"her"}
_IN_PROPER_NAMES = frozenset("of the and & - , van von de der la".split())
_BEFORE_A_DESCRIPTION = (english.RELATIVES | words.PREPOSITIONS | {"called", "named"}) - {"of"}


class Name(NamedTuple):
    span: Span
    plural: bool
    ends_in_head: bool  # so that it can take "'s"
    lower_first: bool  # its capital is only the sentence's
    capital_in_doubt: bool  # "Paris" or "Water", at the start of a sentence


class Names:
    """Only a proper name or a definite description means the same when it is said again."""

    def __init__(self, source: Tokenised) -> None:
        self._document = document = source.document
        self._tokens = tokens = document.tokens
        self._openers = {start for start, _ in document.sentences} | {
            i
            for i in range(1, len(tokens))
            if not (tokens[i - 1][:1].isalnum() or tokens[i - 1] == ",")
            or "\n" in source.text[source.offsets[i - 1].end : source.offsets[i].start]
        }
        self._proper = {
            t for i, t in enumerate(tokens) if t[:1].isupper() and i not in self._openers
        }
        for cluster in filter(self._is_a_person, document.clusters):
            self._proper.update(tokens[a] for a, b in cluster if b - a == 1 and tokens[a].istitle())

    def best(self, cluster: Sequence[Span]) -> Name | None:
        """A proper name before a description, then the commonest wording, then the first."""
        own, is_person = frozenset(cluster), self._is_a_person(cluster)
        phrases = filter(None, (self._trimmed(span, own) for span in cluster))
        names = [name for span in phrases if (name := self._name(span, is_person))]
        counts = Counter(self._document.text(name.span) for name in names)

        def rank(name: Name) -> tuple[bool, bool, int]:
            is_proper = self._tokens[name.span.end - 1][:1].isupper()
            return not name.capital_in_doubt, is_proper, counts[self._document.text(name.span)]

        return max(names, key=rank, default=None)

    def _is_a_person(self, cluster: Sequence[Span]) -> bool:
        pronouns = (words.PRONOUNS.get(self._tokens[a].lower()) for a, b in cluster if b - a == 1)
        return any(pronoun and pronoun.gender in (words.MALE, words.FEMALE) for pronoun in pronouns)

    def _trimmed(self, span: Span, own: frozenset[Span]) -> Span | None:
        """Short enough to repeat, and without the entity's own pronouns."""
        start, end = span
        while end - start > 1 and self._tokens[end - 1] in words.POSSESSIVE_ENDINGS | {","}:
            end -= 1
        phrase = self._tokens[start:end]
        inner = [i for i in range(start, end) if end - start > 1 and Span(i, i + 1) in own]
        is_list = "and" in phrase
        if len(phrase) <= _LONGEST_NAME and not inner and (is_list or "," not in phrase):
            return Span(start, end)
        cut = head_word(self._document, span) + 1
        after, then, *_ = *self._tokens[cut:end], "", ""
        only_describes = after in _BEFORE_A_DESCRIPTION or (
            after == "," and then in english.RELATIVES | words.INDEFINITE | _DETERMINERS
        )
        keeps_pronoun = any(self._tokens[i].lower() in words.PRONOUNS for i in inner if i < cut)
        is_sure = (
            only_describes and not keeps_pronoun and (after in english.RELATIVES or not is_list)
        )
        return Span(start, cut) if is_sure else None

    def _name(self, span: Span, is_person: bool) -> Name | None:
        phrase = self._tokens[span.start : span.end]
        first, head = words.fold(phrase[0]), head_word(self._document, span)
        opens = span.start in self._openers and phrase[0].istitle()
        in_doubt, text = False, "".join(phrase)
        if "<" in text or any(text.count(a) != text.count(b) for a, b in ("()", "[]", "{}")):
            return None  # it would take half of a bracket, or of an unknown tag, along
        if first in _DETERMINERS:
            is_clause = first == "that" and not english.AUXILIARIES.isdisjoint(phrase)
            if len(phrase) == 1 or is_clause or phrase[1].lower() in words.PRONOUNS:
                return None
        elif first in words.PRONOUNS or first in english.QUANTIFIERS or not first[:1].isalpha():
            return None
        elif not self._is_proper(phrase, opens, is_person):
            in_doubt = opens and len(phrase) == 1 and self._is_a_subject(span)
            if not in_doubt:
                return None
        is_list = "and" in phrase and self._tokens[head + 1 : head + 2] == (",",)
        return Name(
            span,
            plural=is_list or self._is_plural(Span(span.start, head + 1), first in _DETERMINERS),
            ends_in_head=head == span.end - 1 or phrase[-1][:1].isupper(),
            lower_first=opens and first in _DETERMINERS,
            capital_in_doubt=in_doubt,
        )

    def _is_proper(self, phrase: Sequence[str], opens: bool, is_person: bool) -> bool:
        """Or it starts with a proper name, as "Tom's daughter" does."""
        first, *rest = phrase
        if not opens and not first.islower():
            return True
        if first in self._proper or (is_person and (not rest or rest[-1][:1].isupper())):
            return True
        if not (opens and rest):
            return False
        if rest[0] in ("'s", "’s"):
            return first.lower() not in english.TIMES | words.IRREGULAR_PLURALS
        return all(word[:1].isupper() or word in _IN_PROPER_NAMES for word in rest)

    def _is_a_subject(self, span: Span) -> bool:
        after = "".join(self._tokens[span.end : span.end + 1])
        return after in english.AUXILIARIES or after.endswith("ed")

    def _is_plural(self, to_head: Span, has_determiner: bool) -> bool:
        *before, head = self._tokens[to_head.start : to_head.end]
        if "and" in before or head.lower() in words.IRREGULAR_PLURALS:
            return True
        is_noun = has_determiner or head.islower()  # "James" is no plural
        return is_noun and head.endswith("s") and not head.endswith(("ss", "us", "is"))
