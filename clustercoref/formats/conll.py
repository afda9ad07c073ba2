"""CoNLL-2012 and its kin: a token per line, with coreference brackets in the last column."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain, pairwise, starmap
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from clustercoref.document import Document, Span
from clustercoref.errors import InputError
from clustercoref.formats.columns import cells_of, refuse_crossing
from clustercoref.formats.conll_layout import Layout, layout_of
from clustercoref.formats.draft import Draft
from clustercoref.names import genre_in, name_and_part, with_part

_ROWS_OR_A_LINE = re.compile(r"^[^\s#].*(?:\n[^\s#].*)*+|^.*", re.MULTILINE)
_BEGIN = re.compile(r"#\s*begin document\b\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end document\b", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"(?:\((.*)\)|(.*?))\s*;?\s*(?:part\s+(\d{1,9}))?", re.IGNORECASE)
_OTHER_HEADING = re.compile(r"#\s*(document:?(\s+\w\S*)?|newdoc\b.*)", re.IGNORECASE)
_BRACKET = re.compile(r"\(([\w.-]+)\)|\(([\w.-]+)|([\w.-]+)\)|\|")
_BARE_LABEL = re.compile(r"(?<![^|])\w[\w.-]*(?![^|])")  # some files repeat one inside a mention
_CSV_QUOTED = re.compile(r'"((?:[^"]*"")+[^"]*)"')  # as the csv module and spreadsheets write `"`
_BLANKS = ("", "-", "_")
_NO_MENTION = frozenset([*_BLANKS, "*"])


def read(text: str, path: Path) -> Iterator[Document]:
    reader, last = None, 0
    for piece in _ROWS_OR_A_LINE.findall(text):
        number, last, line = last + 1, last + 1 + piece.count("\n"), piece.strip(" \t")
        if not line.strip():
            if reader:
                reader.end_sentence()
        elif not line.startswith("#"):
            if reader is None:
                raise InputError(f"{path}:{number}: expected '#begin document (NAME); part 000'")
            reader.add_rows(piece, range(number, last + 1))
        elif begin := _BEGIN.match(line):
            place = f"{path}:{number}"
            if reader:
                raise InputError(f"{place}: a document begins before the last one's #end document")
            name = _document_id(begin[1], path)
            reader = _DocumentReader(Draft(name, place, genre=genre_in(name)), path)
        elif reader and _END.match(line):
            yield reader.finish()
            reader = None
        elif reader:
            reader.add_marked(piece, number)
    if reader:
        raise InputError(f"{reader.draft.place}: this document has no #end document")


def _document_id(heading: str, path: Path) -> str:
    match = _NAME_AND_PART.fullmatch(heading)
    assert match  # the pattern fits any line
    name, part = (match[1] or match[2] or "").strip() or path.stem, int(match[3] or 0)
    return with_part(name, part)


def _cells(line: str) -> list[str]:
    line = line.strip(" \t")
    if " " not in line:
        return line.split("\t")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return list(filter(None, line.split(" ")))


def _plain_table(text: str, rows: int) -> tuple[list[str], int] | None:
    """One with tabs alone and rows of one width is split at once."""
    cells = [] if " " in text else text.replace("\n", "\t\n\t").split("\t")
    width, rest = divmod(len(cells) + 1 - rows, rows)
    if width < 2 or rest or cells[width :: width + 1] != ["\n"] * (rows - 1):
        return None
    del cells[width :: width + 1]
    return (cells, width) if all(cells[::width]) and any(cells[width - 1 :: width]) else None


def _is_row(line: str, width: int) -> bool:
    cells = _cells(line)
    cells += [""] * (len(cells) < width and line.endswith("\t"))
    bare = "\t" in line and cells[-1].isdigit()
    return len(cells) == width and (bare or _is_coreference(cells[-1]))


@dataclass(slots=True)
class _Sentence:
    runs: list[str] = field(default_factory=list)  # of rows
    numbers: list[int] = field(default_factory=list)  # each row's line in the file
    marked: dict[int, str] = field(default_factory=dict)  # the lines that start with '#'

    def insert(self, row: str, number: int) -> None:
        if len(self.runs) < len(self.numbers):
            self.runs = "\n".join(self.runs).split("\n")
        place = bisect(self.numbers, number)
        self.runs.insert(place, row)
        self.numbers.insert(place, number)


class _DocumentReader:
    """Works a column at a time, which is several times faster than a row at a time."""

    def __init__(self, draft: Draft, path: Path) -> None:
        self.draft, self._path = draft, path
        self._sentences = [_Sentence()]
        self._open: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def add_rows(self, text: str, numbers: range) -> None:
        self._sentences[-1].runs.append(text)
        self._sentences[-1].numbers += numbers

    def add_marked(self, line: str, number: int) -> None:
        if _OTHER_HEADING.fullmatch(line.strip()) and any(s.runs for s in self._sentences):
            cause = "a new document needs '#end document', then '#begin document (NAME)'"
            raise self._error(number, cause)
        self._sentences[-1].marked[number] = line

    def end_sentence(self) -> None:
        self._sentences.append(_Sentence())

    def finish(self) -> Document:
        longest = max(self._sentences, key=lambda sentence: len(sentence.numbers))
        cells, width = self._table(longest) if longest.runs else ([], 2)
        layout = layout_of(cells, width)
        for sentence in self._sentences:
            for number, line in sentence.marked.items():
                if layout.word == 0 and _is_row(line, width):  # of the word '#', or of a hashtag
                    sentence.insert(line, number)
        self._add_sentences([sentence for sentence in self._sentences if sentence.runs], layout)
        for label, stack in self._open.items():
            if stack:
                raise self._error(stack[0][1], f"unclosed bracket: '({label}' is never closed")
        draft = self.draft
        if '""' in "".join(draft.tokens):
            draft.tokens = [_unquoted(word) if '""' in word else word for word in draft.tokens]
        draft.parses = _blanked(draft.parses, lambda cell: "*" not in cell)
        draft.tags = _blanked(draft.tags, _BLANKS.__contains__)
        draft.speakers = _blanked(draft.speakers, _BLANKS.__contains__)
        return draft.finish()

    def _add_sentences(self, sentences: list[_Sentence], layout: Layout) -> None:
        runs, numbers = (
            [*chain.from_iterable(map(attrgetter(part), sentences))] for part in ("runs", "numbers")
        )
        is_trimmed = "\t\n" not in (text := "\n".join(runs)) + "\n"  # or a tab may pad a row
        if runs and is_trimmed and (whole := _plain_table(text, len(numbers))):
            self._add_table(*whole, numbers, layout)
        else:  # as in CoNLL-2012, whose sentences have a column for each predicate
            for sentence in sentences:
                self._add_table(*self._table(sentence), sentence.numbers, layout)
        ends = accumulate((len(sentence.numbers) for sentence in sentences), initial=0)
        self.draft.sentences = [*starmap(Span, pairwise(ends))]

    def _add_table(self, cells: list[str], width: int, numbers: list[int], layout: Layout) -> None:
        draft = self.draft
        if layout.word >= width - 1:
            raise self._error(numbers[0], f"{width} columns, too few for the rest of its document")
        start = len(draft.tokens)
        for row, cell in enumerate(cells[width - 1 :: width]):
            if cell not in _NO_MENTION:
                self._add_brackets(cell, start + row, numbers[row])
        columns = (draft.tokens, draft.tags, draft.parses, draft.speakers)
        for column, index in zip(columns, layout, strict=True):
            present = index is not None and index < width - 1
            column += cells[index::width] if present else [""] * len(numbers)

    def _table(self, sentence: _Sentence) -> tuple[list[str], int]:
        """The cells, row after row, and their number in a row."""
        if plain := _plain_table(text := "\n".join(sentence.runs), len(sentence.numbers)):
            return plain
        evened = self._evened(text.split("\n"), sentence.numbers)
        return [cell for row in evened for cell in row], len(evened[0])

    def _evened(self, lines: list[str], numbers: list[int]) -> list[list[str]]:
        rows = list(map(_cells, lines))
        width = max(map(len, rows))
        for cells, line, number in zip(rows, lines, numbers, strict=True):
            # An empty last column (LitBank's "no mention") leaves its row one cell short.
            short = len(cells) == width - 1
            trimmed = short and cells[-1] in _NO_MENTION
            if trimmed or (line[-1] == "\t" and (short or not _is_coreference(cells[-1]))):
                cells.append("")
            elif len(cells) != width:
                raise self._error(number, f"{len(cells)} columns, where its sentence has {width}")
            if len(cells) < 2:
                raise self._error(number, "expected a word and a coreference column")
        if len(set(map(len, rows))) > 1:
            number = next(n for n, cells in zip(numbers, rows, strict=True) if len(cells) > width)
            raise self._error(number, f"{width + 1} columns, where its sentence has {width}")
        return rows

    def _add_brackets(self, cell: str, token: int, line: int) -> None:
        entities, (fits, singles, openings, closings, bare) = self.draft.entities, _labels(cell)
        if not fits or (bare and not all(map(self._open.get, bare))):
            raise self._error(line, f"{cell!r} in the last column is not like (1), (1 or 1)")
        # The official scorer reads in this order, whatever the written one.
        for label in singles:
            entities[label].append(Span(token, token + 1))
        for label in openings:
            entities.setdefault(label, [])
            self._open[label].append((token, line))
        for label in closings:
            if not self._open[label]:
                raise self._error(line, f"unopened bracket: '{label})' was never opened")
            entities[label].append(Span(self._open[label].pop()[0], token + 1))

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._path}:{line}: {cause}")


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _CSV_QUOTED.fullmatch(cell)) else cell


def _blanked(cells: list[str], is_blank: Callable[[str], bool]) -> list[str]:
    """With "" for each blank cell. Empty if all are blank."""
    blanks = dict.fromkeys(filter(is_blank, distinct := set(cells)), "")
    return [] if len(blanks) == len(distinct) else list(map(blanks.get, cells, cells))


class _Labels(NamedTuple):
    fits: bool
    singles: list[str]
    openings: list[str]
    closings: list[str]
    bare: set[str]  # each must lie in a mention that an earlier row opened


@lru_cache(maxsize=4096)
def _labels(cell: str) -> _Labels:
    brackets, bare = _BRACKET.findall(cell), _BARE_LABEL.findall(cell)
    singles, openings, closings = ([b[kind] for b in brackets if b[kind]] for kind in range(3))
    fits = _is_coreference(cell) or "|".join(bare) == cell
    return _Labels(fits, singles, openings, closings, {*bare} - {*openings})


@lru_cache(maxsize=4096)
def _is_coreference(cell: str) -> bool:
    """Bare labels alone could be any other column."""
    marks = _BARE_LABEL.sub("", cell) if "(" in cell or ")" in cell else cell
    return cell in _BLANKS or not _BRACKET.sub("", marks)


def write(document: Document) -> str:
    name, part = name_and_part(document.id)
    if not name or name != name.strip() or not name.isprintable():
        raise InputError(f"CoNLL cannot hold the document id {document.id!r}; use .jsonl")
    first_cell = re.sub(r"\s|^#", "_", name)
    words, tags, parses, speakers = (
        cells_of(document, name, blank="-") for name in ("tokens", "tags", "parses", "speakers")
    )
    brackets = _bracket_column(document)
    lines = [f"#begin document ({name}); part {part:03d}"]
    for start, end in document.sentences:
        for i in range(start, end):
            cells = [first_cell, str(part), str(i - start), words[i], tags[i], parses[i]]
            lines.append("\t".join([*cells, "-", "-", "-", speakers[i], "*", brackets[i]]))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def _bracket_column(document: Document) -> list[str]:
    cells: list[list[str]] = [[] for _ in document.tokens]
    for label, cluster in enumerate(document.clusters):
        refuse_crossing(document, cluster, "CoNLL")
        for start, end in cluster:
            if end - start == 1:
                cells[start].append(f"({label})")
            else:
                cells[start].insert(0, f"({label}")
                cells[end - 1].append(f"{label})")
    return ["|".join(cell) or "-" for cell in cells]
