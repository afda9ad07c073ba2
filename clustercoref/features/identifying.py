"""Which language a text is in, where nobody has said."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, TypeVar

import regex

from clustercoref.document import Document

AnyDocument = TypeVar("AnyDocument", bound=Document)
_ODDS = 30  # how many times likelier than English a language must be
# Names say nothing of a text's language. Short words such as "She" or "Sie" do.
_NAME = regex.compile(r"(?![A-Z][a-z]{1,2}\b)\p{Lu}\p{Ll}[\p{Ll}\p{Mn}]*")
_STRETCHES, _CHARACTERS, _TOKENS = 20, 200, 40  # of a long text, only so much is read
_CODES = {"zxx": None, "wuu": "zh", "yue": "zh"}  # no language at all, and two kinds of Chinese


def identify_language(text: str) -> str | None:
    """The code of a text that is plainly not English, and otherwise None."""
    starts = _starts(len(text), _CHARACTERS)
    return _identify("".join(text[start : start + _CHARACTERS] for start in starts))


def with_language(document: AnyDocument) -> AnyDocument:
    """The document itself if it has a code, or may be English."""
    if document.language:
        return document
    tokens, starts = document.tokens, _starts(len(document.tokens), _TOKENS)
    code = identify_language(" ".join(" ".join(tokens[i : i + _TOKENS]) for i in starts))
    return replace(document, language=code) if code else document


def _starts(length: int, size: int) -> range:
    """Of stretches all through a text, since a book may open with an English licence."""
    return range(0, length, max(size, -(-length // _STRETCHES)))


@lru_cache(maxsize=4096)
def _identify(sample: str) -> str | None:
    ranked = _identifier().rank(_NAME.sub("", sample))
    code, probability = ranked[0]
    return _CODES.get(code, code) if probability > _ODDS * dict(ranked)["en"] else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
