"""Finding each key document's response, and making sure that it is about the same text."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from clustercoref.document import Document
from clustercoref.errors import InputError, warn
from clustercoref.formats.words_only import without_empty_nodes
from clustercoref.names import as_doc_key

_MASK = re.compile(r"_*|-|\*+|X{3,}|\[(WORD|MASK)\]|.*(\[UNK\]|<unk>).*")
_TREEBANK_BRACKET = re.compile(r"-[LR][RSC]B-", re.IGNORECASE)


def paired(
    key: Iterable[Document], response: Iterable[Document]
) -> list[tuple[Document, Document]]:
    golds, answers = _by_id(key, "key"), _by_id(response, "response")
    # One side may call a part `name_0`, as JSON Lines does. The naming that fits best is taken.
    namings = [(golds, answers), (_by_doc_key(golds), answers), (golds, _by_doc_key(answers))]
    golds, answers = max(namings, key=lambda sides: len(sides[0].keys() & sides[1].keys()))
    if not golds.keys() & answers.keys():
        raise InputError(
            f"no document in common: the key has {_some(golds)}, the response {_some(answers)}"
        )
    if missing := [gold.id for name, gold in golds.items() if name not in answers]:
        warn(f"missing from the response, and scored as empty: {_some(missing)}")
    if extra := [answer.id for name, answer in answers.items() if name not in golds]:
        warn(f"not in the key, and ignored: {_some(extra)}")
    return [(gold, answers.get(name) or gold.without_clusters()) for name, gold in golds.items()]


def _by_id(documents: Iterable[Document], side: str) -> dict[str, Document]:
    by_id = {}
    for document in documents:
        if document.id in by_id:
            raise InputError(f"the document name {document.id!r} is used twice in the {side}")
        by_id[document.id] = document
    return by_id


def _by_doc_key(documents: dict[str, Document]) -> dict[str, Document]:
    return {as_doc_key(name): document for name, document in documents.items()}


def _some(names: Iterable[str]) -> str:
    listed = list(map(repr, names))
    more = f" and {len(listed) - 3} more" if len(listed) > 3 else ""
    return (", ".join(listed[:3]) or "none") + more


def check_same_text(gold: Document, answer: Document, ignore_words: bool) -> None:
    """Offsets into different texts would give a score that means nothing."""
    gold, answer = without_empty_nodes(gold), without_empty_nodes(answer)
    if gold.tokens == answer.tokens:
        return
    pairs = enumerate(zip(gold.tokens, answer.tokens, strict=False))
    differing = [i for i, (one, other) in pairs if one != other and not _alike(one, other)]
    first = _difference(gold, answer, differing[0]) if differing else ""
    if len(answer.tokens) != len(gold.tokens):
        raise InputError(
            f"document {gold.id!r} has different token counts: {len(gold.tokens)} in the key, "
            f"{len(answer.tokens)} in the response{first and '; '}{first}"
        )
    if ignore_words or not differing:
        return
    # A lone word outside the key's mentions moves no offset. The official test files have such.
    telling = {i for span in gold.mentions for i in range(*span)} | {i + 1 for i in differing}
    if telling.isdisjoint(differing):
        warn(f"document {gold.id!r}: {len(differing)} word(s) outside mentions differ; {first}")
    else:
        raise InputError(
            f"document {gold.id!r} has different words: {first}. If the tokens do correspond one "
            "to one, pass --ignore-words (ignore_words in Python)"
        )


def _difference(gold: Document, answer: Document, i: int) -> str:
    number, (start, _) = next((n, s) for n, s in enumerate(gold.sentences, 1) if i < s.end)
    return (
        f"word {i - start + 1} of sentence {number} is {gold.tokens[i]!r} in the key, and "
        f"{answer.tokens[i]!r} in the response"
    )


def _alike(one: str, other: str) -> bool:
    return _letters(one) == _letters(other) or any(map(_MASK.fullmatch, (one, other)))


@lru_cache(maxsize=4096)
def _letters(word: str) -> str:
    """What no tool respells: its letters and digits, without case or accents."""
    plain = unicodedata.normalize("NFKD", _TREEBANK_BRACKET.sub("", html.unescape(word)))
    return "".join(filter(str.isalnum, plain.casefold()))
