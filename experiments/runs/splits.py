"""The documents that a run trains on, and those on which it chooses its best weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.evaluation.singletons import singletons_in
from clustercoref.formats.text import check_lengths
from clustercoref.formats.words_only import words_only
from clustercoref.terminal import say


class Splits(NamedTuple):
    corpora: list[list[Document]]  # of the train split
    dev: list[Document]

    @property
    def train(self) -> list[Document]:
        return list(chain(*self.corpora))

    def words_only(self) -> "Splits":
        """As the releases that wrote format 1 read them: without zeros or parts of mentions."""
        *corpora, dev = (list(map(words_only, split)) for split in (*self.corpora, self.dev))
        return Splits(corpora, dev)


def load_splits(config: Config, given: Mapping[str, list[Document]]) -> Splits:
    corpora = [given["train"]] if given else config.data.load_each("train")
    splits = Splits(corpora, given["dev"] if given else config.data.load("dev"))
    for split, documents in (("train", splits.train), ("dev", splits.dev)):
        check_lengths(documents)
        _check_labels(documents, f"the {split} split")
    for source, documents in zip(config.data.sources("train"), corpora, strict=True):
        _check_labels(documents, source)
    return splits


def _check_labels(documents: Sequence[Document], name: str) -> None:
    if not any(len(document.mentions) > 1 for document in documents):
        raise InputError(f"no document of {name} has two gold mentions")


def without_unlabelled(splits: Splits) -> Splits:
    """In an unlabelled dev document, every mention found would count as wrong."""
    for split, documents in (("train", splits.train), ("dev", splits.dev)):
        if bare := sum(not document.clusters for document in documents):
            say(f"{bare} document(s) of the {split} split have no gold clusters, and are left out")
    return splits._replace(dev=[document for document in splits.dev if document.clusters])


def with_singleton_setting(config: Config, splits: Splits) -> Config:
    """Where the config has none, the gold decides."""
    shown = singletons_in(splits.dev) or singletons_in(splits.train) or "keep"
    setting: Any = config.data.singletons or shown
    return replace(config, data=replace(config.data, singletons=setting))
