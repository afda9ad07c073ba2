"""The language in which a model reads a text."""

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.document import Document, check_language
from clustercoref.errors import InputError
from clustercoref.features.identifying import identify_language, with_language
from clustercoref.formats.cleaning import clean


def language_of(text: str | Document, given: str | None, usual: str | None = None) -> str:
    """The one given, or else the document's, or else the usual one, or else what the words show."""
    check_language(given)
    if isinstance(text, str):
        return given or usual or identify_language(clean(text).text) or "en"
    return given or text.language or usual or with_language(text).language or "en"


def language_for(policy: BatchPolicy, text: str | Document, given: str | None) -> str:
    """An English model would link next to nothing in another language, so it refuses."""
    code = language_of(text, given, None if policy._only_english else policy._language)
    if policy._only_english and code != "en":
        raise InputError(
            f"the text's language is {code}, and this model knows only English. Take the model "
            'multilingual; or, if the text is English, add --language en (language="en" in Python)'
        )
    return code
