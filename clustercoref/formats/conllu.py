"""Reading CoNLL-U, with CorefUD's `Entity=` brackets in the last column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from clustercoref.document import Document, EmptyNode, Labels, Span
from clustercoref.errors import InputError
from clustercoref.formats.conllu_rows import BRACKET, COREFERENCE, FIELDS, NO_PARSE, NO_TAG, Row
from clustercoref.formats.draft import Draft
from clustercoref.formats.words_only import without_empty_nodes

_NEW_DOCUMENT = re.compile(r"newdoc(\s+id)?")
_HEAD = re.compile(r"\d{1,9}")
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")
_ENHANCED = re.compile(r"[\d.]+:[^|\s]+")


def read(text: str, path: Path) -> Iterator[Document]:
    """A file's empty nodes are all tokens or none is, so being a token says nothing of a label."""
    readers = list(_readers(text, path))
    if any(reader.mentions for reader in readers):
        zeros = any(reader.labels_an_empty_node for reader in readers)
    else:
        zeros = any(reader.omits_a_pronoun for reader in readers)
    return (reader.finish(zeros) for reader in readers)


def read_again(document: Document, zeros: bool) -> Document | None:
    """What the document's own lines hold. With `zeros`, their empty nodes are tokens."""
    return next((r.finish(zeros) for r in _readers(document.conllu, Path(document.id))), None)


def _readers(text: str, path: Path) -> Iterator["_DocumentReader"]:
    reader, fields = None, list(FIELDS)
    lines = [line.strip(" \t") for line in text.split("\n")]
    for number, line in _with_headings_first(lines):
        place, (key, value) = f"{path}:{number}", _key_and_value(line)
        if _NEW_DOCUMENT.fullmatch(key):
            if reader:
                yield reader
            reader = _DocumentReader(Draft(value or f"{path.stem}-{number}", place))
        elif key == "global.Entity":
            fields = value.split("-")
        elif line:
            reader = reader or _DocumentReader(Draft(path.stem, place))
            if line.startswith("#"):
                reader.add_comment(line)
            else:
                reader.add(Row.of(line, place), fields, place)
        elif reader:
            reader.end_sentence()
    if reader:
        yield reader


def _with_headings_first(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Numbered. The comments just before a `# newdoc`, such as `# sent_id`, are put after it."""
    waiting: list[tuple[int, str]] = []
    begun = False  # whether a document began after the last row
    for number, line in enumerate(lines, start=1):
        heading = bool(_NEW_DOCUMENT.fullmatch(_key_and_value(line)[0]))
        if line[:1] == "#" and not heading and not begun:
            waiting.append((number, line))
        elif line:
            yield from [(number, line), *waiting] if heading else [*waiting, (number, line)]
            waiting, begun = [], line[0] == "#"
        else:
            yield number, line


def _key_and_value(line: str) -> tuple[str, str]:
    key, _, value = line[1:].partition("=") if line.startswith("#") else ("", "", "")
    return key.strip(), value.strip()


class _Piece(NamedTuple):
    """A mention, or one part of a discontinuous one. Nodes are words and empty nodes."""

    nodes: Span
    head: str  # counts nodes from 1, through all parts
    bracket: int  # how many were opened before its own


class _Mention(NamedTuple):
    entity: str
    parts: tuple[Span, ...]
    head: int | None


class _DocumentReader:
    """It makes a token of every node, and at the end takes out those that are not wanted."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self._speaker, self._parsed = draft, "", True
        self.mentions: list[_Mention] = []
        self.labels_an_empty_node = self.omits_a_pronoun = False
        self._lines: list[str] = []
        self._ids: list[str] = []  # of the sentence's nodes
        self._words = 0  # among them
        self._empty: set[int] = set()
        self._fields = list(FIELDS)
        self._cells: dict[int, str] = {}
        self._brackets = count()
        self._opened: dict[int, Span] = {}
        self._open: defaultdict[str, list[tuple[int, str, int, str]]] = defaultdict(list)
        # Discontinuous mentions, by their entity and the number of the part that they wait for.
        self._unfinished: defaultdict[tuple[str, int], list[list[_Piece]]] = defaultdict(list)

    def end_sentence(self) -> None:
        if self._words:
            if self._words < len(self._ids):
                self._count_governors_in_nodes()
            self.draft.end_sentence()
            self._speaker, self._parsed, self._ids, self._words = "", True, [], 0
            self._lines.append("")

    def _count_governors_in_nodes(self) -> None:
        numbers = {id: number for number, id in enumerate(["0", *self._ids])}
        cells = self.draft.dependencies
        for node in range(len(cells) - len(self._ids), len(cells)):
            governor, _, relation = cells[node].partition(":")
            if node in self._empty:
                cells[node] = f"{numbers[governor]}:{relation}" if governor in numbers else ""
            elif governor in numbers and "." not in governor:
                cells[node] = f"{numbers[governor]}:{relation}"
            elif cells[node]:
                raise InputError(
                    f"{self.draft.place}: the dependency {cells[node]!r} names no word of "
                    f"sentence {len(self.draft.sentences) + 1}"
                )

    def add_comment(self, line: str) -> None:
        key, value = _key_and_value(line)
        if key == "speaker":
            self._speaker = value
        elif key == "meta::genre":
            self.draft.genre = value
        self._parsed &= line != NO_PARSE
        self._lines.append(line)

    def add(self, row: Row, fields: list[str], place: str) -> None:
        attributes, draft, node = row.attributes(), self.draft, len(self.draft.tokens)
        if not COREFERENCE.isdisjoint(attributes):
            self._cells[len(self._lines)], self._fields = row.misc, fields
        self._lines.append(row.line())
        if "-" in row.id:
            if "Entity" in attributes:
                raise InputError(f"{place}: Entity= belongs on the words of a multiword token")
            return
        if "." in row.id:
            self._empty.add(node)
            self._ids.append(row.id)
            draft.empty_nodes.append(EmptyNode(node, row.id, row.enhanced))
            self.labels_an_empty_node |= "Entity" in attributes
            self.omits_a_pronoun |= row.universal_tag in ("PRON", "_")
            dependency = first[0] if (first := _ENHANCED.match(row.enhanced)) else "0:_"
        else:
            self._words += 1
            self._ids.append(str(self._words))
            if int(row.id) != self._words:
                raise InputError(
                    f"{place}: expected word {self._words} of the sentence, not {row.id}"
                )
            dependency = "0:_" if row.governor == "_" else f"{row.governor}:{row.relation}"
        draft.tokens.append(row.word)
        universal = "" if row.universal_tag in ("_", NO_TAG) else row.universal_tag
        draft.tags.append(universal if row.tag == "_" else row.tag)
        draft.speakers.append(unquote(attributes.get("Speaker", "")) or self._speaker)
        draft.dependencies.append(dependency if self._parsed and dependency != "0:_" else "")
        self._add_brackets(attributes.get("Entity", ""), node, place)

    def _add_brackets(self, cell: str, node: int, place: str) -> None:
        if BRACKET.sub("", cell):
            raise InputError(f"{place}: Entity={cell} is not like (e1), (e1 or e1)")
        for opening, at_once, closing in BRACKET.findall(cell):
            if opening:
                values = dict(zip(self._fields, opening.split("-"), strict=False))
                label = values.get("eid") or values.get("GRP")
                if not label:
                    raise InputError(f"{place}: no entity id in '({opening}'; see # global.Entity")
                self.draft.entities.setdefault(label.partition("[")[0], [])
                head = values.get("head", "")
                self._open[label].append((node, head, next(self._brackets), place))
                closing = at_once and label
            if closing:
                self._close(closing, place)

    def _close(self, label: str, place: str) -> None:
        if not self._open[label]:
            raise InputError(f"{place}: unopened bracket: '{label})' was never opened")
        start, head, bracket, _ = self._open[label].pop()
        pieces = [_Piece(Span(start, len(self.draft.tokens)), head, bracket)]
        if part := _PART.fullmatch(label):
            label, number = part[1], int(part[2])
            if number > 1:
                if not self._unfinished[label, number]:
                    raise InputError(f"{place}: {part[0]} comes without the parts before it")
                pieces = self._unfinished[label, number].pop() + pieces
            if number < int(part[3]):
                self._unfinished[label, number + 1].append(pieces)
                return
        self._opened |= {piece.bracket: pieces[0].nodes for piece in pieces}
        mention = _Mention(label, tuple(piece.nodes for piece in pieces), _stated_head(pieces))
        self.labels_an_empty_node |= mention.head in self._empty
        self.mentions.append(mention)

    def _add_mentions(self) -> None:
        draft = self.draft
        taken = {parts[0] for _, parts, _ in self.mentions if len(parts) == 1}
        spans: dict[tuple[Span, ...], Span] = {}
        for entity, parts, head in self.mentions:
            if len(parts) > 1 and parts not in spans:
                free = (span for span in self._stand_ins(parts, head) if span not in taken)
                if not (span := next(free, None)):
                    raise InputError(f"{draft.place}: too many mentions overlap one of {entity}")
                spans[parts], draft.parts[span] = span, parts
                taken.add(span)
            span = spans.get(parts, parts[0])
            draft.entities[entity].append(span)
            if head is not None and head in range(*span):
                draft.heads.setdefault(span, head)

    def _stand_ins(self, parts: tuple[Span, ...], head: int | None) -> Iterator[Span]:
        """Spans for a discontinuous mention: the part with its head, or else that made longer."""
        start, end = next((part for part in parts if head in range(*part)), parts[0])
        longer = chain(
            ((Span(start, node + 1), node) for node in range(end, len(self.draft.tokens))),
            ((Span(node, end), node) for node in reversed(range(start))),
        )
        yield Span(start, end)
        yield from (span for span, node in longer if node not in self._empty)

    def finish(self, zeros: bool) -> Document:
        self.end_sentence()
        self.draft.conllu = "\n".join(self._lines)
        for label, stack in self._open.items():
            if stack:
                raise InputError(f"{stack[0][3]}: unclosed bracket: '({label}' is never closed")
        for (label, _), waiting in self._unfinished.items():
            if waiting:
                raise InputError(f"{self.draft.place}: a mention of {label} lacks its last part")
        self._add_mentions()
        whole = self.draft.finish()
        document = whole if zeros else without_empty_nodes(whole)
        if not self._cells:
            return document
        ranked = reversed(list(enumerate(self.draft.entities.values())))
        rank_of = {span: rank for rank, spans in ranked for span in spans}
        labels = Labels(
            document.clusters,
            tuple(rank_of[cluster[0]] for cluster in whole.clusters),
            tuple(self._fields),
            tuple(map(str, self.draft.entities)),
            tuple(self._cells.items()),
            tuple(nodes for _, nodes in sorted(self._opened.items())),
        )
        return replace(document, labels=labels)


def _stated_head(pieces: list[_Piece]) -> int | None:
    index = int(pieces[0].head) - 1 if _HEAD.fullmatch(pieces[0].head) else -1
    for start, end in (piece.nodes for piece in pieces):
        if 0 <= index < end - start:
            return start + index
        index -= end - start
    return None


def unread(text: str) -> Counter[str]:
    """Counts what a well-formed file loses in another format."""
    lost: Counter[str] = Counter()
    for line in map(str.strip, text.split("\n")):
        if line.startswith("#"):
            read = re.match(r"#\s*(newdoc|global\.Entity|speaker|meta::genre)\b", line)
            lost["comments"] += not read and line != NO_PARSE
        elif line:
            row = Row.of(line)
            attributes = row.attributes()
            lost["multiword tokens"] += "-" in row.id
            lost["empty nodes"] += "." in row.id
            lost["lemmas"] += row.lemma != "_"
            has_own_universal_tag = row.universal_tag not in ("_", NO_TAG, row.tag)
            lost["universal tags"] += row.tag != "_" and has_own_universal_tag
            lost["morphological features"] += row.features != "_"
            lost["enhanced dependencies"] += row.enhanced != "_"
            lost["MISC attributes"] += len(attributes.keys() - {"Entity", "Speaker"})
            brackets = BRACKET.findall(attributes.get("Entity", ""))
            lost["mentions' attributes"] += sum("-" in opening for opening, _, _ in brackets)
    return +lost
