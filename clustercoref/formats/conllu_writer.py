"""Writing CoNLL-U, with CorefUD's `Entity=` brackets."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from clustercoref.document import Document, Labels, Span
from clustercoref.errors import InputError, warn
from clustercoref.features.heads import syntactic_head
from clustercoref.formats import conllu
from clustercoref.formats.columns import cells_of, refuse_crossing
from clustercoref.formats.conllu_rows import BRACKET, FIELDS, NO_PARSE, NO_TAG, RELATIONS, Row

_SENTENCE_ID = re.compile(r"(#\s*sent_id\s*=\s*)(.*)")
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)


def write(documents: Sequence[Document]) -> str:
    # A file has one list of fields, so it takes those of all its documents.
    named = dict.fromkeys(name for d in documents if d.labels for name in d.labels.fields)
    others = [name for name in named if name not in (*FIELDS, "GRP")]
    fields = [*FIELDS[: 4 if "other" in named or not others else 3], *others]
    used: set[tuple[str, str]] = set()
    lines = (line for document in documents for line in _lines(document, fields, used))
    return "".join(f"{line}\n" for line in lines)


def _lines(document: Document, fields: list[str], used: set[tuple[str, str]]) -> list[str]:
    """The document's own ids are kept, unless the file has `used` one of them already."""
    if not _fits_comment(document.id) or (document.genre and not _fits_comment(document.genre)):
        raise InputError(f"CoNLL-U cannot hold the id or genre of {document.id!r}; use .jsonl")
    ends = [end for _, end in document.sentences]
    if across := sum(ends[bisect_right(ends, start)] < end for start, end in document.mentions):
        warn(f"document {document.id!r}: {across} mention(s) cross sentences, unlike CorefUD's")

    def clash(kind: str, ids: Sequence[str]) -> bool:
        own = {(kind, id) for id in ids}
        clashing = not used.isdisjoint(own)
        used.update(own)
        return clashing

    # From the document alone, so that its ids are unique in whatever file it ends up in.
    mark = "d" + hashlib.sha256(f"{document.id} {document.fingerprint}".encode()).hexdigest()[:10]
    own = _own_lines(document)
    if clash("sentence", [match[2] for match in map(_SENTENCE_ID.match, own) if match]):
        own = [_SENTENCE_ID.sub(rf"\g<1>{mark}-\2", line) for line in own]
    lines = own or list(_new_lines(document, mark))
    ids = {i: line.partition("\t")[0] for i, line in enumerate(lines) if line[:1].isdigit()}
    nodes = [i for i in ids if "-" not in ids[i]]  # words and empty nodes, which heads count alike
    node_of = [node for node, i in enumerate(nodes) if document.empty_nodes or "." not in ids[i]]
    if own and (labels := document.labels):
        # An id holds for the whole file, but a GRP only for its document.
        prefix = f"{mark}." if clash("entity", labels.ids) or "GRP" in labels.fields else ""
        for i, cell in _own_cells(document, labels, fields, prefix, node_of):
            lines[i] = "\t".join([*lines[i].split("\t")[:-1], cell])
    else:
        for token, brackets in _brackets(document, mark, node_of):
            i = nodes[node_of[token]]
            lines[i] = Row(*lines[i].split("\t")).line(brackets)
    return [f"# newdoc id = {document.id}", f"# global.Entity = {'-'.join(fields)}", *lines]


def _own_lines(document: Document) -> list[str]:
    """Those that it was read from, unless more than its name, language and clusters has changed."""
    if not (original := conllu.read_again(document, zeros=bool(document.empty_nodes))):
        return []
    same = replace(document, id=original.id, clusters=(), parses=None, language=None) == original
    return document.conllu.split("\n") if same else []


def _own_cells(
    document: Document, labels: Labels, fields: list[str], prefix: str, node_of: list[int]
) -> Iterator[tuple[int, str]]:
    """The labels as they were read, in the order of `fields`, and with heads if they had none."""
    names, opened = (
        ["eid" if name == "GRP" else name for name in labels.fields],
        iter(labels.opened),
    )

    def bracket(match: re.Match[str]) -> str:
        opening, at_once, closing = match.groups("")
        if closing:
            return f"{prefix}{closing})"
        given, nodes = opening.split("-"), next(opened)
        values = dict(zip(names, given, strict=False))
        values["eid"] = prefix + values["eid"]
        if not document.heads:
            head = syntactic_head(document, Span(*(bisect_left(node_of, node) for node in nodes)))
            values["head"] = str(node_of[head] - nodes.start + 1)
        last = max(map(fields.index, values))
        ordered = [values.get(name, "") for name in fields[: last + 1]]
        return f"({'-'.join(ordered + given[len(names) :])}{at_once}"

    def attribute(pair: str) -> str:
        name, equals, value = pair.partition("=")
        if name == "Entity":
            value = BRACKET.sub(bracket, value)
        elif name in RELATIONS:  # such as e1<e3,e2<e3
            value = re.sub("(?<![^,<])", prefix, value)
        return name + equals + value

    return ((i, "|".join(map(attribute, cell.split("|")))) for i, cell in labels.cells)


def _new_lines(document: Document, mark: str) -> Iterator[str]:
    if document.genre:
        yield f"# meta::genre = {document.genre}"
    forms, tags, dependencies = (
        cells_of(document, name, blank="_") for name in ("tokens", "tags", "dependencies")
    )
    speakers = document.speakers or [""] * len(forms)
    empty = {node.token: node for node in document.empty_nodes}
    for count, (start, end) in enumerate(document.sentences, start=1):
        words = [i for i in range(start, end) if i not in empty]
        ids = {i: str(number) for number, i in enumerate(words, start=1)}
        yield f"# sent_id = {mark}-{count}"
        one_speaker = len(set(speakers[start:end])) == 1 and _fits_comment(speakers[start])
        if one_speaker:
            yield f"# speaker = {speakers[start]}"
        yield f"# text = {' '.join(forms[i] for i in words)}"
        if all(dependencies[i] == "_" for i in words):
            yield NO_PARSE
            for i in words:
                dependencies[i] = "0:root" if i == words[0] else f"{words[0] - start + 1}:dep"
        for i in range(start, end):
            misc = f"Speaker={quote(speakers[i])}" if speakers[i] and not one_speaker else "_"
            universal = tags[i] if tags[i] in _UNIVERSAL_TAGS else NO_TAG
            # CorefUD's tools take 0 for a word without a governor.
            number, relation = ("0:_" if dependencies[i] == "_" else dependencies[i]).split(":", 1)
            if i in empty:
                id, parse = empty[i].id, ["_", "_", empty[i].enhanced]
            else:
                id, parse = ids[i], [ids.get(start + int(number) - 1, "0"), relation, "_"]
            yield "\t".join([id, forms[i], "_", universal, tags[i], "_", *parse, misc])
        yield ""


def _fits_comment(text: str) -> bool:
    return bool(text) and text == text.strip() and text.isprintable()


def _brackets(document: Document, mark: str, node_of: list[int]) -> Iterator[tuple[int, str]]:
    """By token, in the order that UD's validator demands.

    Closings come innermost first, and then openings, outermost first. A mention of one word
    follows the openings or, where there are none, precedes the closings.
    """
    heads, parts_of, pieces = dict(document.heads), dict(document.parts), []
    for count, cluster in enumerate(document.clusters, start=1):
        refuse_crossing(document, tuple(s for s in cluster if s not in parts_of), "CoNLL-U")
        split = (parts_of[span] for span in cluster if span in parts_of)
        refuse_crossing(document, tuple(Span(p[0].start, p[-1].end) for p in split), "CoNLL-U")
        for span in cluster:
            parts = parts_of.get(span, (span,))
            head = heads[span] if span in heads else syntactic_head(document, parts[0])
            nodes = sum(node_of[min(e - 1, head)] - node_of[s] + 1 for s, e in parts if s <= head)
            for number, part in enumerate(parts, start=1):
                label = f"{mark}.e{count}" + f"[{number}/{len(parts)}]" * (len(parts) > 1)
                pieces.append((part.start, -part.end, -parts[-1].end, label, nodes))
    opening, whole, closing = (defaultdict[int, str](str) for _ in range(3))
    for start, minus_end, _, label, nodes in sorted(pieces):
        bracket, last = f"({label}--{nodes}", -minus_end - 1
        if start == last:
            whole[start] += f"{bracket})"
        else:
            opening[start] += bracket
            closing[last] = f"{label}){closing[last]}"
    for i in {*opening, *whole, *closing}:
        yield i, closing[i] + opening[i] + whole[i] if opening[i] else whole[i] + closing[i]
