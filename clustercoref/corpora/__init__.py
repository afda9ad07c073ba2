"""Named corpora, and the user's own files in their place."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from clustercoref.corpora import books, challenges, litbank, ontogum, synthetic
from clustercoref.document import Document
from clustercoref.errors import InputError, unknown
from clustercoref.files import PathLike
from clustercoref.formats import read_documents

__all__ = ["load_corpus"]

Data = PathLike | Iterable[Document]
SPLITS = ("train", "dev", "test")
SCHEMES = ("ontonotes", "litbank", "openboek")  # stored weights follow this order


class Corpus(NamedTuple):
    read_split: Callable[[str, int], list[Document]]
    folds: int
    singletons: str  # the setting under which the field reports this corpus
    language: str | None = None
    scheme: str | None = None  # by which it was labelled, if that is one of `SCHEMES`


def _read_sample(split: str, fold: int) -> list[Document]:
    return read_documents(Path(__file__).parent / "sample" / f"{split}.brackets")


def _generated(kind: str, scheme: str, singletons: str) -> Corpus:
    return Corpus(partial(synthetic.read_split, kind, scheme), 1, singletons, scheme=scheme)


CORPORA = {
    "sample": Corpus(_read_sample, folds=1, singletons="keep"),
    "litbank": Corpus(litbank.read_split, folds=10, singletons="keep", scheme="litbank"),
    "ontogum": Corpus(ontogum.read_split, folds=1, singletons="drop", scheme="ontonotes"),
    "ontogum-open": Corpus(ontogum.read_open_split, 1, "drop", scheme="ontonotes"),
    "openboek": Corpus(books.OPENBOEK.read_split, 1, "keep", "nl", "openboek"),
    "fr-litbank": Corpus(books.FRENCH_LITBANK.read_split, 1, "keep", "fr", "litbank"),
    "drills": _generated("drills", "ontonotes", "drop"),
    "drills-litbank": _generated("drills", "litbank", "keep"),
    "contrasts": _generated("contrasts", "ontonotes", "drop"),
    "gap": Corpus(lambda split, _: [q.document for q in challenges.gap(split)], 1, "keep"),
    "winobias": Corpus(lambda split, _: challenges.winobias(split), 1, "drop"),
    "wsc273": Corpus(lambda split, _: [q.document for q in challenges.wsc273(split)], 1, "keep"),
    "probes": Corpus(lambda split, _: challenges.probes(split), 1, "keep"),
    "everyday": Corpus(lambda split, _: challenges.everyday(split), 1, "keep"),
}


def load_corpus(
    data: Data, split: str = "dev", fold: int = 0, format: str | None = None
) -> list[Document]:
    """One split of a named corpus, or all documents of a file, a folder or a list.

    `format` is that of a file or folder, as in `read_documents`.
    """
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if isinstance(data, str) and data in CORPORA:
        corpus = CORPORA[data]
        if fold not in range(corpus.folds):
            raise InputError(f"{data} has no fold {fold}; its folds are 0 to {corpus.folds - 1}")
        return [
            replace(d, language=corpus.language or "en", corpus=data)
            for d in corpus.read_split(split, fold)
        ]
    if not isinstance(data, str | os.PathLike):
        return list(data)
    if not Path(data).expanduser().exists():
        raise InputError(f"{data}: no such file, folder or corpus ({', '.join(CORPORA)})")
    return read_documents(data, format)
