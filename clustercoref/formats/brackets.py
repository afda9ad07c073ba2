r"""A format to type by hand: a sentence per line, and `[words]label` for a mention.

    #document keys
    [Ann]1 lost [[her]1 keys]2 .
    {Ann} Where are [they]2 ?

`{Name}` sets the speaker for the rest of its line. `]label^2` closes the second innermost
bracket, for mentions that cross. A backslash makes the next character plain text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import regex

from clustercoref.document import Document, Span, TypedText
from clustercoref.errors import InputError
from clustercoref.formats.draft import Draft

_HEADING = re.compile(r"#\s*document:?(?:\s+(.+))?", re.IGNORECASE)
_LIKE_A_SENTENCE = re.compile(r"#\w|#(?!#).*\]\w")
# In these scripts the text can go on straight after a label, without a space.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"(?:[^\W{_UNSPACED}]|\p{{No}})"
_PIECE = regex.compile(
    rf"""(?P<open>\[)
      | \](?P<label>{_SPACED}+(?:[-.]\d{_SPACED}*)* | (?P<unspaced>\w+(?:[-.]\d\w*)*))
        (?:\^(?P<depth>[1-9]\d{{0,5}}))?
      | \{{(?P<speaker>(?:\\.|[^\\{{}}])*)\}}
      | (?P<word>(?:\\.|[^\\\s\[\]{{}}])+)
      | (?P<stray>\S)""",
    regex.VERBOSE,
)
_JOINER = r"[-.,:;/+|&#@=~^(\u2010-\u2013]"
_MORE_OF_A_LABEL = regex.compile(rf"{_JOINER}+\d|{_JOINER}{_SPACED}|['’]\p{{Lu}}\p{{Ll}}")
_TOUCHING = re.compile(r"[^\s\]\\]")


def read(text: str, path: Path) -> Iterator[Document]:
    reader = None
    for number, line in enumerate(text.split("\n"), start=1):
        place = f"{path}:{number}"
        if heading := _HEADING.fullmatch(line.strip()):
            if reader:
                yield reader.finish()
            reader = _DocumentReader(Draft(heading[1] or f"{path.stem}-{number}", place))
        elif line.lstrip().startswith("#"):
            if _LIKE_A_SENTENCE.match(line.lstrip()):
                raise InputError(
                    f"{place}: this line may be a sentence or a comment; "
                    "start it with \\# for a sentence, or with ## for a comment"
                )
        elif line.strip():
            reader = reader or _DocumentReader(Draft(path.stem, place))
            reader.add_sentence(line, place)
    if reader:
        yield reader.finish()


class _DocumentReader:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._open: list[tuple[int, str]] = []
        self._lines: list[str] = []
        self._labels: dict[str, str] = {}  # the first place of each

    def add_sentence(self, line: str, place: str) -> None:
        self._lines.append(line)
        speaker = ""
        for piece in _PIECE.finditer(line):
            if piece["open"]:
                self._open.append((len(self._draft.tokens), place))
            elif piece["label"]:
                touching = piece["unspaced"] and _TOUCHING.match(line, piece.end())
                if touching or _MORE_OF_A_LABEL.match(line, piece.end()):
                    raise _unclear_label(line[piece.start() :].split()[0], place)
                self._close(piece["label"], int(piece["depth"] or 1), place)
            elif piece["word"]:
                self._draft.tokens.append(_unescape(piece["word"]))
                self._draft.speakers.append(speaker)
            elif piece["stray"] == "]":
                raise InputError(f"{place}: ']' needs its cluster's label, as in [Ann]1")
            elif stray := piece["stray"]:
                raise InputError(f"{place}: a stray '{stray}'; write \\{stray} for the character")
            else:
                speaker = _unescape(piece["speaker"])
        self._draft.end_sentence()

    def _close(self, label: str, depth: int, place: str) -> None:
        if depth > len(self._open):
            raise InputError(f"{place}: unopened bracket: ']{label}' was never opened")
        start, end = self._open.pop(-depth)[0], len(self._draft.tokens)
        if start == end:
            raise InputError(f"{place}: the mention '[]{label}' has no words")
        self._draft.entities[label].append(Span(start, end))
        self._labels.setdefault(label, place)

    def finish(self) -> Document:
        if self._open:
            raise InputError(f"{self._open[0][1]}: unclosed bracket: a '[' is never closed")
        if any(map(str.isdecimal, self._labels)):  # among numbers, `1s` may be 1 and an ending
            for label, place in self._labels.items():
                if regex.match(r"\d+\p{L}", label):
                    raise _unclear_label(f"]{label}", place)
        text, offsets = unmarked("\n".join(self._lines))
        self._draft.typed = TypedText(text, tuple(offsets), tuple(self._draft.tokens))
        return self._draft.finish()


def _unclear_label(text: str, place: str) -> InputError:
    return InputError(
        f"{place}: it is unclear where the label ends in {text[:30]!r}; "
        "use a label such as 1, e-1 or Ann, and put a space after it"
    )


def unmarked(text: str) -> tuple[str, list[Span]]:
    """The text without its marks, and the characters there of each token that `read` finds."""
    parts, offsets, done, length = [], [], 0, 0
    for piece in _PIECE.finditer(text):
        word = _unescape(piece["word"] or "")
        parts.append(text[done : piece.start()] + word)
        done, length = piece.end(), length + len(parts[-1])
        if word:
            offsets.append(Span(length - len(word), length))
    return "".join(parts) + text[done:], offsets


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def write(document: Document) -> str:
    _check_writable(document)
    labels = {span: label for label, spans in enumerate(document.clusters, 1) for span in spans}
    starting = defaultdict(list)
    for span in document.mentions:
        starting[span.start].append(span)

    lines, opened = [f"#document {document.id}"], []
    for start, end in document.sentences:
        pieces, speaker = [], ""
        for i in range(start, end):
            if document.speakers and document.speakers[i] != speaker:
                speaker = document.speakers[i]
                pieces.append("{" + re.sub(r"[\\{}]", r"\\\g<0>", speaker) + "}")
            opened += starting[i]
            word = re.sub(r"[\\\s\[\]{}\ufeff]|^#", r"\\\g<0>", document.tokens[i])
            piece = "[" * len(starting[i]) + word
            for span in [span for span in reversed(opened) if span.end == i + 1]:
                depth = len(opened) - opened.index(span)
                piece += f"]{labels[span]}" + (f"^{depth}" if depth > 1 else "")
                opened.remove(span)
            pieces.append(piece)
        lines.append(" ".join(pieces))
    return "\n".join(lines) + "\n\n"


def _check_writable(document: Document) -> None:
    texts = (document.id, *document.tokens, *filter(None, document.speakers or ()))
    if document.id != document.id.strip() or any(re.search(r"^$|[\r\n]", text) for text in texts):
        raise InputError(
            f"document {document.id!r}: brackets cannot hold an empty token, a line break "
            "or a padded id; use .jsonl"
        )
