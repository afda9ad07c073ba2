"""Writing CoNLL-U, with CorefUD's `Entity=` brackets."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from clustercoref.document import Document, Span
from clustercoref.errors import InputError, warn
from clustercoref.features.heads import syntactic_head
from clustercoref.formats import conllu
from clustercoref.formats.columns import cells_of, refuse_crossing
from clustercoref.formats.conllu_rows import NO_PARSE, NO_TAG, Row

_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)


def write(documents: Sequence[Document]) -> str:
    lines = (line for n, document in enumerate(documents, 1) for line in _lines(document, n))
    return "".join(f"{line}\n" for line in lines)


def _lines(document: Document, number: int) -> list[str]:
    if not _fits_comment(document.id) or (document.genre and not _fits_comment(document.genre)):
        raise InputError(f"CoNLL-U cannot hold the id or genre of {document.id!r}; use .jsonl")
    ends = [end for _, end in document.sentences]
    if across := sum(ends[bisect_right(ends, start)] < end for start, end in document.mentions):
        warn(f"document {document.id!r}: {across} mention(s) cross sentences, unlike CorefUD's")
    lines = _own_lines(document) or list(_new_lines(document, number))
    ids = {i: line.partition("\t")[0] for i, line in enumerate(lines) if line[:1].isdigit()}
    nodes = [i for i in ids if "-" not in ids[i]]  # words and empty nodes, which heads count alike
    node_of = [node for node, i in enumerate(nodes) if "." not in ids[i]]
    for word, brackets in _brackets(document, number, node_of):
        i = nodes[node_of[word]]
        lines[i] = Row(*lines[i].split("\t")).line(brackets)
    return [f"# newdoc id = {document.id}", "# global.Entity = eid-etype-head-other", *lines]


def _own_lines(document: Document) -> list[str]:
    """Those that it was read from, unless more than its name, language and clusters has changed."""
    for original in conllu.read(document.conllu, Path(document.id)):
        if replace(document, id=original.id, clusters=(), parses=None, language=None) == original:
            return document.conllu.split("\n")
    return []


def _new_lines(document: Document, number: int) -> Iterator[str]:
    if document.genre:
        yield f"# meta::genre = {document.genre}"
    words, tags, dependencies = (
        cells_of(document, name, blank="_") for name in ("tokens", "tags", "dependencies")
    )
    speakers = document.speakers or [""] * len(words)
    for count, (start, end) in enumerate(document.sentences, start=1):
        yield f"# sent_id = d{number}-{count}"
        one_speaker = len(set(speakers[start:end])) == 1 and _fits_comment(speakers[start])
        if one_speaker:
            yield f"# speaker = {speakers[start]}"
        yield f"# text = {' '.join(words[start:end])}"
        if set(dependencies[start:end]) == {"_"}:
            yield NO_PARSE
            dependencies[start:end] = ["0:root", *["1:dep"] * (end - start - 1)]
        for i in range(start, end):
            misc = f"Speaker={quote(speakers[i])}" if speakers[i] and not one_speaker else "_"
            universal = tags[i] if tags[i] in _UNIVERSAL_TAGS else NO_TAG
            # CorefUD's tools take 0 for a word without a governor.
            parse = ["0", "_"] if dependencies[i] == "_" else dependencies[i].split(":", 1)
            cells = [str(i - start + 1), words[i], "_", universal, tags[i], "_", *parse, "_", misc]
            yield "\t".join(cells)
        yield ""


def _fits_comment(text: str) -> bool:
    return bool(text) and text == text.strip() and text.isprintable()


def _brackets(document: Document, number: int, node_of: list[int]) -> Iterator[tuple[int, str]]:
    """By word, in the order that UD's validator demands.

    Closings come innermost first, and then openings, outermost first. A mention of one word
    follows the openings or, where there are none, precedes the closings.
    """
    labels: dict[Span, str] = {}
    for count, cluster in enumerate(document.clusters, start=1):
        refuse_crossing(document, cluster, "CoNLL-U")
        labels |= dict.fromkeys(cluster, f"d{number}.e{count}")  # an id holds for the whole file
    heads = dict(document.heads)
    opening, whole, closing = (defaultdict[int, str](str) for _ in range(3))
    for span in document.mentions:
        start, last = span.start, span.end - 1
        head = heads[span] if span in heads else syntactic_head(document, span)
        bracket = f"({labels[span]}--{node_of[head] - node_of[start] + 1}"
        if start == last:
            whole[start] = f"{bracket})"
        else:
            opening[start] += bracket
            closing[last] = f"{labels[span]}){closing[last]}"
    for i in {*opening, *whole, *closing}:
        yield i, closing[i] + opening[i] + whole[i] if opening[i] else whole[i] + closing[i]
