"""Coreference resolution as reinforcement-learned clustering."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustercoref.checkout import find_folders_beside
from clustercoref.document import Document, Span
from clustercoref.errors import InputError, InputWarning
from clustercoref.formats import parse_brackets, read_documents, write_documents

if TYPE_CHECKING:
    from clustercoref.corpora import load_corpus
    from clustercoref.experiments.runs.models import load

__all__ = [
    "Document",
    "InputError",
    "InputWarning",
    "Span",
    "load",
    "load_corpus",
    "parse_brackets",
    "read_documents",
    "write_documents",
]
# Nothing here may import the top layer, and the corpora would slow the start of `score`.
_LATER = {"load": "clustercoref.experiments.runs.models", "load_corpus": "clustercoref.corpora"}

find_folders_beside()


def __getattr__(name: str) -> Any:
    if name in _LATER:
        return getattr(import_module(_LATER[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
