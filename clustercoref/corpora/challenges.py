"""Sets for evaluation alone: GAP (Webster et al. 2018; Apache-2.0), WinoBias (Zhao et al. 2018;
MIT) and WSC273 (Levesque et al. 2012), as Tikhonov and Ryabinin (2021; Apache-2.0) tokenised it.
The probes and the everyday cases are the package's own."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from clustercoref.corpora.sources import Source
from clustercoref.document import Document, Span
from clustercoref.errors import InputError
from clustercoref.features.words import PRONOUNS
from clustercoref.files import read_text
from clustercoref.formats import brackets, read_documents
from clustercoref.formats.text import Tokenised, tokenise

_GAP = Source(
    "gap", "google-research-datasets/gap-coreference", "83135f26025cdd705c04f77e940d0c9201116b80"
)
_WINOBIAS = Source("winobias", "uclanlp/corefBias", "0bce984dd081bbc10b0622f326727a024c607895")
_WINOGRAD = Source(
    "winograd", "yandex-research/crosslingual_winograd", "d2cfbbf7dc8f4ec66381e9651f9f5633c2df848d"
)
_GAP_FILES = {"train": "development", "dev": "validation", "test": "test"}


class Question(NamedTuple):
    """Which of two candidates, if either, does a pronoun stand for?"""

    text: Document
    pronoun: Span
    candidates: Sequence[Span]
    right: Sequence[bool]

    @property
    def document(self) -> Document:
        """With the pronoun and the candidates as its mentions."""
        pairs = list(zip(self.candidates, self.right, strict=True))
        others = [[span] for span, right in pairs if not right]
        return self.text.with_clusters(
            [[self.pronoun, *(s for s, right in pairs if right)], *others]
        )


@cache
def gap(split: str) -> list[Question]:
    heading, *rows = read_text(_GAP.fetch(f"gap-{_GAP_FILES[split]}.tsv")).rstrip("\n").split("\n")
    questions = []
    for line in rows:
        row = dict(zip(heading.split("\t"), line.split("\t"), strict=True))
        starts = {name: int(row[f"{name}-offset"]) for name in ("Pronoun", "A", "B")}
        spans = [(start, start + len(row[name])) for name, start in starts.items()]
        source = tokenise(row["Text"], row["ID"])
        pronoun, *candidates = (source.tokens_in(*span) for span in spans)
        right = [row[f"{name}-coref"].upper() == "TRUE" for name in "AB"]
        questions.append(Question(source.with_paired_quotes(), pronoun, candidates, right))
    return questions


@cache
def wsc273(split: str) -> list[Question]:
    """It has no splits: each name gives all of it."""
    rows = [line.split("\t") for line in read_text(_WINOGRAD.fetch("dataset.tsv")).split("\n")]
    questions = []
    for number, row in enumerate((row for row in rows if row[:2] == ["en", "original"]), start=1):
        tokens, pronoun, candidates = map(json.loads, row[4:])
        starts = [0, *(i for i in range(1, len(tokens)) if tokens[i - 1] in ".!?"), len(tokens)]
        text = Document(f"wsc-{number}", tokens, tuple(Span(*ends) for ends in pairwise(starts)))
        spans, right = [Span(*c[1]) for c in candidates], [c[3] for c in candidates]
        questions.append(Question(text, Span(*pronoun[1]), spans, right))
    return questions


def probes(split: str) -> list[Document]:
    """The package's own, model-written and model-labelled. A document's genre is its kind."""
    if split == "train":
        raise InputError("the probes are never trained on")
    documents = read_documents(Path(__file__).parent / "probes.brackets")
    return [replace(document, genre=document.id.rpartition("-")[0]) for document in documents]


def everyday(split: str) -> list[Document]:
    """Plain cases as people type them, model-written and model-labelled. The genre is the kind."""
    if split == "train":
        raise InputError("the everyday cases are never trained on")
    path = Path(__file__).parent / "everyday" / f"{split}.brackets"
    _, *parts = re.split(r"^#document (.+)\n", read_text(path), flags=re.MULTILINE)
    cases = zip(parts[::2], parts[1::2], strict=True)
    return [_as_typed(name, marked.strip(), path) for name, marked in cases]


def _as_typed(name: str, marked: str, path: Path) -> Document:
    """Cut as `predict` cuts a string, so that the marks give no token or sentence away."""
    [labelled] = brackets.read(marked, path)
    text, offsets = brackets.unmarked(marked)
    pieces, source = Tokenised(labelled, text, tuple(offsets)), tokenise(text, name)
    speakers = labelled.speakers and tuple(
        labelled.speakers[pieces.tokens_in(*token).start] for token in source.offsets
    )
    document = replace(
        source.with_paired_quotes(), speakers=speakers, genre=name.rpartition("-")[0]
    )
    return document.with_clusters(
        [[source.tokens_in(*pieces.characters(s)) for s in spans] for spans in labelled.clusters]
    )


def winobias(split: str) -> list[Document]:
    """A document's genre names its subset, such as "type1_pro"."""
    if split == "train":
        raise InputError("winobias has only a dev and a test split")
    subsets = ("type1_pro", "type1_anti", "type2_pro", "type2_anti")
    files = _WINOBIAS.fetch_all(
        f"WinoBias/wino/data/conll_format/{split}_{subset}_stereotype.v4_auto_conll"
        for subset in subsets
    )
    documents = [
        replace(document, genre=subset, speakers=None)
        for subset, file in zip(subsets, files, strict=True)
        for document in read_documents(file)
    ]
    labelled = {document.text(span).lower() for document in documents for span in document.mentions}
    return [_with_rival(document, labelled - PRONOUNS.keys()) for document in documents]


def _with_rival(document: Document, occupations: set[str]) -> Document:
    """The files label only the right occupation, so as a gold mention it would be the answer."""
    taken = {i for span in document.mentions for i in range(*span)}
    rivals = []
    for width in (3, 2):
        for start in range(len(document.tokens) - width + 1):
            span = Span(start, start + width)
            if document.text(span).lower() in occupations and taken.isdisjoint(range(*span)):
                rivals.append((span,))
                taken.update(range(*span))
    return document.with_clusters([*document.clusters, *rivals])
