"""Pronouns, names and noun phrases, from whatever syntax there is."""

from collections.abc import Iterator
from typing import Any

from clustercoref.agents.detectors.base import MentionDetector
from clustercoref.document import Document, Span
from clustercoref.errors import InputError, warn
from clustercoref.features import words
from clustercoref.features.heads import governor_and_relation, head_word, phrases_within
from clustercoref.features.languages import check_english

_PRONOUN_TAGS = ("PRP", "PRON", "PN")  # Penn, universal and Chinese tags
_NOUN_TAGS = ("NN", "NOUN", "PROPN", "NR", "NT")
_NOT_A_PHRASE = ("compound", "flat", "fixed", "goeswith")
_OUTSIDE_A_PHRASE = ("case", "cc", "punct", "mark", "cop", "aux", "nsubj", "csubj", "advcl")


class RuleDetector(MentionDetector):
    """Reads the document's trees, or else its dependencies. With neither, it finds no noun phrase.

    Args:
        spacy_model: An installed spaCy model, such as en_core_web_sm, to parse the documents that
            have no syntax of their own.
    """

    def __init__(self, spacy_model: str | None = None) -> None:
        self._parser = _load_spacy(spacy_model) if spacy_model else None

    def find(self, document: Document) -> set[Span]:
        if document.tags and not any(
            tag.startswith(_NOUN_TAGS + _PRONOUN_TAGS) for tag in document.tags
        ):
            warn("a document has no noun or pronoun; the rules know only Penn and universal tags")
        if document.tags and document.parses:
            return {*_tagged(document), *_from_trees(document)}
        if document.tags and document.dependencies:
            return {*_tagged(document), *_from_dependencies(document)}
        check_english(document, "without syntax, RuleDetector")
        found = set(pronouns_and_names(document))
        if self._parser and document.tokens:
            found = {span for span in found if words.fold(document.text(span)) in words.PRONOUNS}
            found.update(_from_spacy(self._parser, document))
        return found


def _load_spacy(name: str) -> Any:
    import spacy

    try:
        return spacy.load(name)
    except OSError:
        raise InputError(
            f"the spaCy model {name!r} is not installed; `python -m spacy download NAME` gets one"
        ) from None
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        # spaCy calls `load` in any installed package of that name.
        raise InputError(f"{name!r} cannot be loaded as a spaCy model: {error}") from None


def _from_spacy(parser: Any, document: Document) -> Iterator[Span]:
    """Its entities and noun chunks, over the document's own tokens and sentences."""
    from spacy.tokens import Doc

    starts = {sentence.start for sentence in document.sentences}
    doc = Doc(
        parser.vocab,
        words=[token or " " for token in document.tokens],  # spaCy refuses an empty one
        sent_starts=[i in starts for i in range(len(document.tokens))],
    )
    parsed = parser(doc)
    if len(parsed) != len(document.tokens):
        raise InputError("the spaCy model merges or splits tokens; save it without that component")
    chunked = parsed.has_annotation("DEP") and parsed.noun_chunks_iterator
    for span in (*parsed.ents, *(parsed.noun_chunks if chunked else ())):
        yield Span(span.start, span.end)


def _tagged(document: Document) -> Iterator[Span]:
    for i, tag in enumerate(document.tags or ()):
        if tag.startswith(_PRONOUN_TAGS):
            yield Span(i, i + 1)


def _from_trees(document: Document) -> Iterator[Span]:
    """Of the noun phrases with one head, the widest. A coordination's parts count too."""
    widest: dict[tuple[int, bool], Span] = {}
    for sentence in document.sentences:
        for span, label in phrases_within(document.parses or (), sentence):  # inner ones first
            if label.startswith(("NP", "NML")):
                head = head_word(document, span)
                joined = (document.tags or ())[head + 1 : span.end].count("CC") > 0
                widest[head, joined] = span
    yield from widest.values()


def _from_dependencies(document: Document) -> Iterator[Span]:
    """Each noun with the words below it, less those that tie it into its clause."""
    for sentence in document.sentences:
        links = {i: governor_and_relation(document, i) for i in range(*sentence)}
        reach = {i: [i] for i in links}
        for word in links:
            seen, (above, relation) = {word}, links[word]
            while above in links and above not in seen:
                if relation not in _OUTSIDE_A_PHRASE:
                    reach[above].append(word)
                seen.add(above)
                above, relation = links[above]
        for noun, (_, relation) in links.items():
            if (document.tags or ())[noun].startswith(_NOUN_TAGS) and relation not in _NOT_A_PHRASE:
                end = max(reach[noun]) + 1
                possessive = end < sentence.end and document.tokens[end] in ("'s", "’s")
                yield Span(min(reach[noun]), end + possessive)


def pronouns_and_names(document: Document) -> list[Span]:
    """English pronouns and runs of capitalised words. It finds no noun phrase.

    A sentence's first word counts as a name only if it is a title, or is capitalised elsewhere.
    """
    tokens, starts = document.tokens, {sentence.start for sentence in document.sentences}
    starts |= {i + 1 for i, token in enumerate(tokens) if token in ('"', "“", "‘", "``")}
    names = {token for i, token in enumerate(tokens) if token.istitle() and i not in starts}
    names -= {token.title() for token in words.DEFINITE | words.INDEFINITE}
    spans: list[Span] = []
    in_name = False
    for i, token in enumerate(tokens):
        pronoun = words.fold(token) in words.PRONOUNS
        title = token.istitle() and token.lower() in words.TITLES
        name = not pronoun and (title or token in names)
        if name and in_name and i not in starts:
            spans[-1] = Span(spans[-1].start, i + 1)
        elif name or pronoun:
            spans.append(Span(i, i + 1))
        in_name = name
    return spans
