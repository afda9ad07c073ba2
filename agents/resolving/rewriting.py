"""Replacing English pronouns by the names of their entities."""

from collections import Counter

from clustercoref.document import Document, Span
from clustercoref.formats.text import Tokenised
from clustercoref.traits import words
from clustercoref.traits.heads import head_word

_PLAIN = frozenset(["he", "him", "she", "her", "it", "they", "them"])
_POSSESSIVE = frozenset(["his", "hers", "its", "their", "theirs"])
_LONGEST_NAME = 6  # tokens; a longer phrase is cut after its head


def rewrite(source: Tokenised) -> str:
    document = source.document
    names = {
        span.start: name
        for cluster in document.clusters
        if (name := _best_name(document, cluster))
        for span in cluster
        if span.end - span.start == 1 and _is_replaced(document.tokens, span.start)
    }
    phrase_starts = {span.start for span in document.mentions if span.end - span.start > 1}

    def wording(pronoun: int, in_name: bool) -> str:
        name = names[pronoun]
        if in_name and any(i in names for i in range(*name)):  # names could nest for ever
            return document.tokens[pronoun]
        text = " ".join(spliced(source.characters(name), name, in_name=True).split())
        first = document.tokens[name.start].lower()
        if first in words.DEFINITE | words.INDEFINITE | words.POSSESSIVES:
            text = text[0].lower() + text[1:]
        if document.tokens[pronoun][0].isupper():
            text = text[0].upper() + text[1:]
        if _is_possessive(document.tokens, pronoun, pronoun in phrase_starts):
            plural = document.tokens[pronoun].lower().startswith("the") and text.endswith("s")
            text += "'" if plural else "'s"
        return text

    def spliced(characters: Span, tokens: Span, in_name: bool) -> str:
        parts, done = [], characters.start
        for pronoun in filter(names.__contains__, range(*tokens)):
            parts += [source.text[done : source.offsets[pronoun].start], wording(pronoun, in_name)]
            done = source.offsets[pronoun].end
        return "".join([*parts, source.text[done : characters.end]])

    return spliced(Span(0, len(source.text)), Span(0, len(document.tokens)), in_name=False)


def _is_replaced(tokens: tuple[str, ...], i: int) -> bool:
    """Not "they're", which no name can stand in."""
    contracted = "".join(tokens[i + 1 : i + 2]).lower() in ("'re", "’re", "'ve", "’ve")
    return words.fold(tokens[i]) in _PLAIN | _POSSESSIVE and not contracted


def _is_possessive(tokens: tuple[str, ...], i: int, starts_phrase: bool) -> bool:
    if tokens[i].lower() != "her":
        return tokens[i].lower() in _POSSESSIVE
    after = "".join(tokens[i + 1 : i + 2])
    return words.may_begin_noun(after) or (starts_phrase and after not in ("and", "or", ","))


def _best_name(document: Document, cluster: tuple[Span, ...]) -> Span | None:
    """A proper name before a description, then the commonest wording, then the first."""
    phrases = [
        _trimmed(document, span, cluster)
        for span in cluster
        if words.fold(document.text(span)) not in words.PRONOUNS.keys() | words.DEFINITE
    ]
    counts = Counter(map(document.text, phrases))

    def rank(span: Span) -> tuple[bool, int]:
        return document.tokens[span.end - 1][:1].isupper(), counts[document.text(span)]

    return max(phrases, key=rank, default=None)


def _trimmed(document: Document, span: Span, cluster: tuple[Span, ...]) -> Span:
    start, end = span
    holds_itself = end - start > 1 and any(Span(i, i + 1) in cluster for i in range(start, end))
    if end - start > _LONGEST_NAME or holds_itself or "," in document.tokens[start:end]:
        return Span(start, head_word(document, span) + 1)
    return Span(
        start, end - (end - start > 1 and document.tokens[end - 1] in words.POSSESSIVE_ENDINGS)
    )
