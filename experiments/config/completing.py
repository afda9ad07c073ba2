"""The settings that follow from the corpus, the model to continue or the current folder."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from clustercoref.corpora import CORPORA, SPLITS
from clustercoref.errors import InputError
from clustercoref.experiments.config.paths import absolute
from clustercoref.experiments.config.schema import Config, DataConfig, Inferred


def completed(config: Config, source: DataConfig | None, keys: Collection[str]) -> Config:
    """`source` is the data of the model that the run continues, and `keys` are those given."""
    given, preset = config.data, config.data.name
    if "data.language" in keys:  # even as null
        source, preset = source and replace(source, language=None), None
    data = replace(given, **{s: absolute(f"data.{s}", getattr(given, s)) for s in SPLITS})
    named = [name for name in data.corpora if name in CORPORA]
    used = [CORPORA[name] for name in (*named, data.dev, data.test) if name in CORPORA]
    if data.train and data.fold and not any(corpus.folds > 1 for corpus in used):
        raise InputError("data.fold is for a corpus with folds, and has no use with data.train")
    if data.format and not data.paths():
        raise InputError("data.format is for your own files, and has no use with a named corpus")
    if data.train:
        data = replace(data, name=next(iter(named), None))
    data = replace(
        data,
        singletons=data.singletons or _singletons(data, data.name or given.name, source),
        language=data.language or _language(data, preset, source),
    )
    starts = {key: absolute(key, getattr(config, key)) for key in ("init", "start_from")}
    return replace(config, data=data, **starts)


def _singletons(data: DataConfig, corpus: str | None, source: DataConfig | None) -> Any:
    """None leaves it to the gold, since keeping singletons is wrong where that has none."""
    if (scored := data.dev or data.name) in CORPORA:
        return Inferred(CORPORA[scored].singletons)
    usual = source.singletons if source else corpus in CORPORA and CORPORA[corpus].singletons
    return Inferred("drop") if usual == "drop" else None


def _language(data: DataConfig, preset: str | None, source: DataConfig | None) -> str | None:
    corpora = data.corpora or [data.name]
    languages = {CORPORA[name].language if name in CORPORA else None for name in corpora}
    usual = source.language if source else CORPORA[preset].language if preset in CORPORA else None
    if not data.name and usual:  # own files are in the language of the model or of the preset
        return Inferred(usual)
    return languages.pop() if len(languages) == 1 else None
