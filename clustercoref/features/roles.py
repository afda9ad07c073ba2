"""Each mention's grammatical role: from dependencies, or else trees, or else a guess from words."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from clustercoref.document import Document, Span
from clustercoref.features import words
from clustercoref.features.heads import governor_and_relation, syntactic_head
from clustercoref.features.languages import ENGLISH, lexicon_of
from clustercoref.features.mentions import Ints
from clustercoref.features.trees import CLAUSES, Node, parse_tree

ROLES = OTHER, SUBJECT, OBJECT, OBLIQUE, POSSESSOR = range(5)
_BY_RELATION = {"nsubj": SUBJECT, "obj": OBJECT, "iobj": OBJECT, "obl": OBLIQUE, "nmod": OBLIQUE}
_BY_PARENT = {"VP": OBJECT, "PP": OBLIQUE} | dict.fromkeys(CLAUSES, SUBJECT)


class Roles(NamedTuple):
    role: Ints
    clause: Ints  # equal for the arguments of one verb, and -1 where that is unknown


def grammatical_roles(document: Document, mentions: tuple[Span, ...]) -> Roles:
    read: Callable[[Document, Span], tuple[int, int]] = _by_words
    if document.dependencies:
        read = _by_dependency
    elif document.parses:
        leaves = [leaf for s in document.sentences for leaf in parse_tree(document, s)[1]]
        read = partial(_by_tree, leaves)
    english = lexicon_of(document) is ENGLISH
    found = [
        (POSSESSOR, -1) if english and _possesses(document.tokens, span) else read(document, span)
        for span in mentions
    ]
    return Roles(*np.array(found, dtype=np.int64).reshape(-1, 2).T)


def _possesses(tokens: tuple[str, ...], mention: Span) -> bool:
    last, after = tokens[mention.end - 1].lower(), _word(tokens, mention.end)
    if last == "her":
        return words.may_begin_noun(after)
    return last in words.POSSESSIVES or not words.POSSESSIVE_ENDINGS.isdisjoint([last, after])


def _by_dependency(document: Document, mention: Span) -> tuple[int, int]:
    governor, relation = governor_and_relation(document, syntactic_head(document, mention))
    role = _BY_RELATION.get(relation, OTHER)
    return role, governor if role != OTHER else -1


def _by_tree(leaves: list[Node], document: Document, mention: Span) -> tuple[int, int]:
    above = leaves[mention.start].ancestors()
    outside = [node for node in above if node.span != mention and node.end >= mention.end]
    role = _BY_PARENT.get(outside[0].label, OTHER) if outside else OTHER
    clause = next((node for node in outside if node.label in CLAUSES), None)
    known = clause and role != OTHER
    return role, clause.start * len(document.tokens) + clause.end if clause and known else -1


def _by_words(document: Document, mention: Span) -> tuple[int, int]:
    if lexicon_of(document) is not ENGLISH:
        return OTHER, -1
    text, before = document.text(mention).lower(), _word(document.tokens, mention.start - 1)
    if text in words.SUBJECT_PRONOUNS:
        return SUBJECT, -1
    if before in words.PREPOSITIONS:
        return OBLIQUE, -1
    opens_clause = not before[:1].isalnum() or before in words.CONJUNCTIONS
    return SUBJECT if opens_clause else OBJECT, -1


def _word(tokens: tuple[str, ...], i: int) -> str:
    return words.fold(tokens[i]) if 0 <= i < len(tokens) else ""
