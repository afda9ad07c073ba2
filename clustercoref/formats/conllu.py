"""Reading CoNLL-U, with CorefUD's `Entity=` brackets in the last column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from clustercoref.document import Document, Span
from clustercoref.errors import InputError, warn
from clustercoref.formats.conllu_rows import COREFERENCE, NO_PARSE, NO_TAG, Row
from clustercoref.formats.draft import Draft

_NEW_DOCUMENT = re.compile(r"newdoc(\s+id)?")
_BRACKET = re.compile(r"\(([^()]+)(\))?|(?<![^()])([^()]+)\)")
_HEAD = re.compile(r"\d{1,9}")
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")


def read(text: str, path: Path) -> Iterator[Document]:
    reader, fields = None, ["eid", "etype", "head"]
    lines = [line.strip(" \t") for line in text.split("\n")]
    for number, line in _with_headings_first(lines):
        place, (key, value) = f"{path}:{number}", _key_and_value(line)
        if _NEW_DOCUMENT.fullmatch(key):
            if reader:
                yield reader.finish()
            reader = _DocumentReader(Draft(value or f"{path.stem}-{number}", place))
        elif key == "global.Entity":
            fields = ["eid" if name == "GRP" else name for name in value.split("-")]
        elif line:
            reader = reader or _DocumentReader(Draft(path.stem, place))
            if line.startswith("#"):
                reader.add_comment(line)
            else:
                reader.add(Row.of(line, place), fields, place)
        elif reader:
            reader.end_sentence()
    if reader:
        yield reader.finish()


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

    span: Span
    nodes: range
    head: str  # counts nodes from 1, through all parts


class _DocumentReader:
    def __init__(self, draft: Draft) -> None:
        self.draft, self._speaker, self._parsed = draft, "", True
        self._lines: list[str] = []
        self._words: list[int | None] = []  # by node; None for an empty one
        self._sentence_start = 0
        self._open: defaultdict[str, list[tuple[int, int, str, str]]] = defaultdict(list)
        # Discontinuous mentions, by their entity and the number of the part that they wait for.
        self._unfinished: defaultdict[tuple[str, int], list[list[_Piece]]] = defaultdict(list)
        self._changed: Counter[str] = Counter()

    def end_sentence(self) -> None:
        if self._sentence_start < len(self.draft.tokens):
            self.draft.end_sentence()
            self._speaker, self._parsed, self._sentence_start = "", True, len(self.draft.tokens)
            self._lines.append("")

    def add_comment(self, line: str) -> None:
        key, value = _key_and_value(line)
        if key == "speaker":
            self._speaker = value
        elif key == "meta::genre":
            self.draft.genre = value
        self._parsed &= line != NO_PARSE
        self._lines.append(line)

    def add(self, row: Row, fields: list[str], place: str) -> None:
        attributes, draft, start = row.attributes(), self.draft, len(self.draft.tokens)
        self._lines.append(row.line())
        if "-" in row.id:
            if "Entity" in attributes:
                raise InputError(f"{place}: Entity= belongs on the words of a multiword token")
            return
        if "." not in row.id:
            if int(row.id) != (expected := start - self._sentence_start + 1):
                raise InputError(f"{place}: expected word {expected} of the sentence, not {row.id}")
            draft.tokens.append(row.word)
            universal = "" if row.universal_tag in ("_", NO_TAG) else row.universal_tag
            draft.tags.append(universal if row.tag == "_" else row.tag)
            draft.speakers.append(unquote(attributes.get("Speaker", "")) or self._speaker)
            dependency = f"{row.governor}:{row.relation}"
            parsed = self._parsed and dependency != "0:_" and row.governor != "_"
            draft.dependencies.append(dependency if parsed else "")
        self._words.append(None if "." in row.id else start)
        self._add_brackets(attributes.get("Entity", ""), start, fields, place)

    def _add_brackets(self, cell: str, start: int, fields: list[str], place: str) -> None:
        if _BRACKET.sub("", cell):
            raise InputError(f"{place}: Entity={cell} is not like (e1), (e1 or e1)")
        for opening, at_once, closing in _BRACKET.findall(cell):
            if opening:
                values = dict(zip(fields, opening.split("-"), strict=False))
                label = values.get("eid", "")
                if not label:
                    raise InputError(f"{place}: no entity id in '({opening}'; see # global.Entity")
                self.draft.entities.setdefault(label.partition("[")[0], [])
                node = len(self._words) - 1
                self._open[label].append((start, node, values.get("head", ""), place))
                closing = at_once and label
            if closing:
                self._close(closing, place)

    def _close(self, label: str, place: str) -> None:
        if not self._open[label]:
            raise InputError(f"{place}: unopened bracket: '{label})' was never opened")
        start, node, head, _ = self._open[label].pop()
        pieces = [_Piece(Span(start, len(self.draft.tokens)), range(node, len(self._words)), head)]
        if part := _PART.fullmatch(label):
            label, number = part[1], int(part[2])
            if number > 1:
                if not self._unfinished[label, number]:
                    raise InputError(f"{place}: {part[0]} comes without the parts before it")
                pieces = self._unfinished[label, number].pop() + pieces
            if number < int(part[3]):
                self._unfinished[label, number + 1].append(pieces)
                return
        self._add_mention(label, pieces)

    def _add_mention(self, label: str, pieces: list[_Piece]) -> None:
        with_words = [piece.span for piece in pieces if piece.span.start < piece.span.end]
        if not with_words:
            self._changed["mention(s) of empty nodes alone are left out"] += 1
            return
        if len(with_words) > 1:
            self._changed["discontinuous mention(s) are cut to the part with the head"] += 1
        span, head = self._stated_head(pieces) or (with_words[0], None)
        self.draft.entities[label].append(span)
        if head is not None:
            self.draft.heads.setdefault(span, head)

    def _stated_head(self, pieces: list[_Piece]) -> tuple[Span, int | None] | None:
        """The part with the head, if that part has words, and the head, if it is a word."""
        index = int(pieces[0].head) - 1 if _HEAD.fullmatch(pieces[0].head) else -1
        for span, nodes, _ in pieces:
            if 0 <= index < len(nodes) and span.start < span.end:
                return span, self._words[nodes[index]]
            index -= len(nodes)
        return None

    def finish(self) -> Document:
        self.end_sentence()
        self.draft.conllu = "\n".join(self._lines)
        for label, stack in self._open.items():
            if stack:
                raise InputError(f"{stack[0][3]}: unclosed bracket: '({label}' is never closed")
        for (label, _), waiting in self._unfinished.items():
            if waiting:
                raise InputError(f"{self.draft.place}: a mention of {label} lacks its last part")
        for what, count in self._changed.items():
            warn(f"{self.draft.place}: in document {self.draft.id!r}, {count} {what}")
        return self.draft.finish()


def unread(text: str, copied: bool) -> Counter[str]:
    """Counts what a well-formed file loses: in a CoNLL-U `copied` from it, or in another format."""
    details: Counter[str] = Counter()
    rest: Counter[str] = Counter()
    for line in map(str.strip, text.split("\n")):
        if line.startswith("#"):
            read = re.match(r"#\s*(newdoc|global\.Entity|speaker|meta::genre)\b", line)
            rest["comments"] += not read and line != NO_PARSE
        elif line:
            row = Row.of(line)
            attributes = row.attributes()
            rest["multiword tokens"] += "-" in row.id
            rest["empty nodes"] += "." in row.id
            rest["lemmas"] += row.lemma != "_"
            has_own_universal_tag = row.universal_tag not in ("_", NO_TAG, row.tag)
            rest["universal tags"] += row.tag != "_" and has_own_universal_tag
            rest["morphological features"] += row.features != "_"
            rest["enhanced dependencies"] += row.enhanced != "_"
            rest["MISC attributes"] += len(attributes.keys() - COREFERENCE - {"Speaker"})
            brackets = _BRACKET.findall(attributes.get("Entity", ""))
            details["mentions' attributes"] += sum("-" in opening for opening, _, _ in brackets)
            details["relations between entities"] += len(
                attributes.keys() & COREFERENCE - {"Entity"}
            )
    return +details if copied else rest + details
