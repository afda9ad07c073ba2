"""Replacing English pronouns by the names of their entities, where that is sure to read right."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from clustercoref.agents.resolving.naming import Name, Names
from clustercoref.agents.resolving.pronouns import Pronouns, Use
from clustercoref.document import Document, Span
from clustercoref.errors import InputError
from clustercoref.features import words
from clustercoref.features.chinese import is_chinese
from clustercoref.formats.text import Tokenised

_CHANGES_OF_VOICE = frozenset([*"\"“”'‘’«»:", "``", "''"])


def rewrite(source: Tokenised) -> str:
    tokens, language = source.document.tokens, source.document.language
    if language not in (None, "en") or is_chinese(tokens):
        raise InputError(
            f"rewriting knows only English, and the language of {source.document.id!r} is "
            f"{language or 'zh'}"
        )
    cleaned, seen = source.cleaned()
    replaced = {  # a pronoun with a tag inside it would take the tag along
        i: replacement
        for i, replacement in _replacements(seen).items()
        if cleaned.copy(seen.offsets[i]) == source.text[slice(*source.offsets[i])]
    }

    def is_simple(pronoun: int) -> bool:
        """Only such a pronoun is replaced inside a name, or names could nest for ever."""
        return not any(i in replaced for i in range(*replaced[pronoun][0].span))

    def wording(pronoun: int) -> str:
        """As in the middle of a sentence."""
        name, use = replaced[pronoun]
        inner = {i: wording(i) for i in range(*name.span) if i in replaced and is_simple(i)}
        text = _spliced(cleaned.copy, seen.offsets, seen.characters(name.span), inner)
        text = " ".join(text.split())
        if name.lower_first and name.span.start not in inner:
            text = text[0].lower() + text[1:]
        if use is Use.POSSESSIVE:
            # "The gas" only looks plural, which "its" gives away.
            has_plural_s = name.plural and text.endswith("s") and tokens[pronoun].lower() != "its"
            text += "'" if has_plural_s else "'s"
        return text

    wordings = {
        i: _capitalised(wording(i)) if tokens[i][0].isupper() else wording(i) for i in replaced
    }
    whole = Span(0, len(source.text))
    return _spliced(lambda span: source.text[slice(*span)], source.offsets, whole, wordings)


def _replacements(source: Tokenised) -> dict[int, tuple[Name, Use]]:
    document, names, pronouns = source.document, Names(source), Pronouns(source)
    voices = _voices(document)
    return {
        i: (name, use)
        for cluster in document.clusters
        if (name := names.best(cluster))
        for i, use in pronouns.uses(cluster).items()
        if _fits(name, document.tokens[i], use)
        and (voices[i] == voices[name.span.start] or not _depends_on_speaker(document, name))
    }


def _fits(name: Name, pronoun: str, use: Use) -> bool:
    if name.capital_in_doubt and pronoun not in ("It", "Its"):
        return False
    if use is Use.POSSESSIVE:
        return name.ends_in_head
    return name.plural or pronoun.lower() != "they"  # its verb would no longer agree


def _voices(document: Document) -> list[tuple[int, str | None]]:
    """Equal for two tokens that are sure to have one speaker."""
    stretches = accumulate(int(token in _CHANGES_OF_VOICE) for token in document.tokens)
    return list(zip(stretches, document.speakers or [None] * len(document.tokens), strict=True))


def _depends_on_speaker(document: Document, name: Name) -> bool:
    found = (words.PRONOUNS.get(words.fold(document.tokens[i])) for i in range(*name.span))
    return any(pronoun and pronoun.person < 3 for pronoun in found)


def _capitalised(text: str) -> str:
    """Not "eBay", whose capitals are its own."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _spliced(
    copy: Callable[[Span], str], offsets: Sequence[Span], characters: Span, wordings: dict[int, str]
) -> str:
    parts, done = [], characters.start
    for i, wording in sorted(wordings.items()):
        parts += [copy(Span(done, offsets[i].start)), wording]
        done = offsets[i].end
    return "".join([*parts, copy(Span(done, characters.end))])
