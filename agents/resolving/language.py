"""The language in which a model reads a text."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Document, check_language
from clustercoref.errors import InputError
from clustercoref.features.identifying import identify_language, with_language
from clustercoref.formats.cleaning import clean
from clustercoref.formats.text import Tokenised, check_length, most_characters, tokenise


class Reader(NamedTuple):
    """A text is in the language given, or else its own, the model's, or what its words show."""

    given: str | None
    usual: str | None
    max_tokens: int

    def text(self, text: str, name: str = "text", cuts: Collection[int] = ()) -> Tokenised:
        check_language(self.given)
        check_length(len(text) // most_characters(1), self.max_tokens)
        code = self.given or self.usual or identify_language(clean(text).text) or "en"
        return tokenise(text, name, cuts, self.max_tokens, code)

    def document(self, document: Document) -> Tokenised:
        check_language(self.given)
        code = self.given or document.language or self.usual or with_language(document).language
        return Tokenised.of(replace(document, language=code or "en"))


def is_foreign_to(policy: BatchPolicy, document: Document) -> bool:
    return policy._only_english and with_language(document).language not in (None, "en")


def check_knows_language(policy: BatchPolicy, document: Document) -> None:
    """An English model would link next to nothing in another language."""
    if is_foreign_to(policy, document):
        raise InputError(
            f"the language of {document.id!r} is {with_language(document).language}, and this "
            "model knows only English. Take the model multilingual, or if the text is English, "
            'add --language en (language="en" in Python)'
        )
