"""Which languages a run knows, and the labelling scheme that it follows."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from clustercoref.agents import BatchPolicy
from clustercoref.agents.core.model import is_module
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


def usual_language(run: Run) -> str | None:
    """A run of one language reads every text as that. An English one looks before it reads."""
    if not (languages := _languages_of(run)):
        return "en"
    return languages[0] if len(languages) == 1 and languages != ["en"] else None


def attach_language(run: Run, policy: BatchPolicy) -> None:
    policy._language = usual_language(run) or policy._language
    policy._only_english = _languages_of(run) == ["en"] and not _scheme_readers(policy)


def _languages_of(run: Run) -> list[str]:
    data = run.config.data
    recorded: list[str] | None = run.record.get("languages")
    return [data.language] if data.language else recorded or languages_of_named_corpora(data)


def choose_scheme(policy: BatchPolicy, scheme: str | None) -> None:
    if scheme is None:
        return
    if not (encoders := _scheme_readers(policy)):
        raise InputError("this model knows one scheme only; multilingual lets you choose")
    for encoder in encoders:
        if scheme not in encoder.schemes:
            raise unknown("scheme", scheme, encoder.schemes)
        encoder.chosen_scheme = scheme


def _scheme_readers(policy: BatchPolicy) -> list[Any]:
    modules = policy.modules() if is_module(policy) else ()
    return [module for module in modules if hasattr(module, "chosen_scheme")]
