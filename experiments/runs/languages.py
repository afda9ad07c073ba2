"""Which languages a run knows, and the labelling scheme that it follows."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from clustercoref.agents import BatchPolicy
from clustercoref.agents.core.model import is_module
from clustercoref.corpora import SCHEMES
from clustercoref.document import Document
from clustercoref.errors import InputError, unknown
from clustercoref.experiments.migrations import languages_of_named_corpora
from clustercoref.experiments.runs.folder import Run
from clustercoref.features.identifying import with_language

_STRAY_SHARE = 0.02  # of the tokens; very short documents are easily misjudged


def languages_in(documents: Iterable[Document], given: str | None) -> list[str]:
    """`given` is that of the documents without a code, which are otherwise identified."""
    tokens: Counter[str] = Counter()
    for d in documents:
        tokens[d.language or given or with_language(d).language or "en"] += len(d.tokens)
    return sorted(code for code in tokens if tokens[code] >= _STRAY_SHARE * tokens.total())


def attach_language(run: Run, policy: BatchPolicy) -> None:
    """A run of one language reads all text as that, but an English one refuses other languages."""
    data = run.config.data
    if data.language and data.language != "en":
        return
    languages = run.record.get("languages") or languages_of_named_corpora(data)
    if not languages:
        policy._language = policy._language or "en"
    elif len(languages) == 1 and not _scheme_readers(policy):
        policy._only_english = languages == ["en"]
        if not policy._only_english:
            policy._language = languages[0]


def choose_scheme(policy: BatchPolicy, scheme: str | None) -> None:
    if scheme is None:
        return
    if scheme not in SCHEMES:
        raise unknown("scheme", scheme, SCHEMES)
    if not (encoders := _scheme_readers(policy)):
        raise InputError("this model knows one scheme only; multilingual lets you choose")
    for encoder in encoders:
        encoder.chosen_scheme = scheme


def _scheme_readers(policy: BatchPolicy) -> list[Any]:
    modules = policy.modules() if is_module(policy) else ()
    return [module for module in modules if hasattr(module, "chosen_scheme")]
