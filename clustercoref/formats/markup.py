"""Finding the markup of HTML and Markdown. What only looks like markup is left as text."""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any, NamedTuple

import pyromark

BREAK = "\n\n"  # ends a paragraph

_BLOCKS = frozenset(
    """address article aside blockquote body caption dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p pre section summary
    table tbody td tfoot th thead title tr ul""".split()
)
_ELEMENTS = _BLOCKS | set("a b br em font i img input link meta source span strong u wbr".split())
_UNSEEN = ("script", "style")
_OPENS_NO_TAG = re.compile(
    r"""<(?!!--|(?:/?[a-z]|!doctype|\?xml)(?:="[^"]{0,500}"|[^<>])*+>)|[&\n]""", re.IGNORECASE
)
_END_TAG = re.compile(r"</([\w:-]+)\s*>")
_SPACE, _ONE_LINE_END = re.compile(r"\s*"), re.compile(r"(?<!\s)[^\S\n]*\n[^\S\n]*(?!\s)")
_ESCAPE = re.compile(r"&(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w+;)|\\([*_`#\[\]])")
_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_INLINE = ("Emphasis", "Strong", "Strikethrough", "Link")
_NUMBER = re.compile(r"(?<=\S)\[\d+\]")
_FENCE = re.compile(r"^ *(```|~~~).*", re.MULTILINE)


class Edit(NamedTuple):
    """These characters are read as `text`."""

    start: int
    end: int
    text: str = ""


class _Tags(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._text, self._closed = text, {name.lower() for name in _END_TAG.findall(text)}
        self._flows = False  # inside a block, where a line's end is only a space
        self.edits: list[Edit] = []
        # The parser is shown one line, so that its column is the offset.
        shown, last = _OPENS_NO_TAG.sub(" ", text), text.rfind("-->") + 1
        self.feed(shown[:last] + shown[last:].replace("<!--", "    "))

    def set_cdata_mode(self, elem: str, **options: Any) -> None:
        if elem in _UNSEEN and elem in self._closed:
            super().set_cdata_mode(elem, **options)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        """Not "<Elsa>", "<ann@example.org>" or "a<b and c>d"."""
        written = self.get_starttag_text() or ""
        is_known = tag in _ELEMENTS and (not attrs or any(value for _, value in attrs))
        if is_known or tag in self._closed or (written.endswith("/>") and ":" not in tag):
            self._remove(tag, self.getpos()[1] + len(written))
            self._flows = tag != "pre" if tag in _BLOCKS - {"hr"} else self._flows

    handle_startendtag = handle_starttag

    def handle_endtag(self, tag: str) -> None:
        self._remove(tag, self._after(">"))
        self._flows &= tag not in _BLOCKS

    def handle_data(self, data: str) -> None:
        start = self.getpos()[1]
        if self.cdata_elem:
            self.edits.append(Edit(start, start + len(data)))
        elif self._flows:
            ends = _ONE_LINE_END.finditer(self._text, start, start + len(data))
            self.edits += [Edit(*end.span(), " ") for end in ends]

    def handle_comment(self, data: str) -> None:
        self._remove("", self._after("-->"))

    def handle_decl(self, decl: str) -> None:
        self._remove("", self._after(">"))

    def handle_pi(self, data: str) -> None:
        self._remove("", self._after(">"))

    def _after(self, mark: str) -> int:
        return self._text.index(mark, self.getpos()[1]) + len(mark)

    def _remove(self, tag: str, end: int) -> None:
        text = BREAK if tag in _BLOCKS else "\n" * (tag == "br")
        space = _SPACE.match(self._text, end) if text else None
        self.edits.append(Edit(self.getpos()[1], space.end() if space else end, text))


def html_tags(text: str) -> list[Edit]:
    return _Tags(text).edits if "<" in text else []


def escapes(text: str) -> Iterator[Edit]:
    r"""Such as `&amp;` and `\*`."""
    for found in _ESCAPE.finditer(text):
        if found[2] or found[1] in html5 or found[1][0] == "#":
            yield Edit(*found.span(), found[2] or html.unescape(found[0]))


class _Node(NamedTuple):
    kind: str
    details: Any
    start: int
    end: int
    children: list["_Node"]


def markdown(text: str) -> Iterator[Edit]:
    """Bullets and the numbers of a list stay, since plain text has them too."""
    shown = _ascii(text)
    for definition in pyromark.reference_definitions(shown).values():
        if "/" in definition["dest"]:  # not "[Elsa]: hello"
            yield Edit(definition["span"]["start"], definition["span"]["end"])
    around, cells = [_Node("", None, 0, 0, [])], list[_Node]()
    for event, place in pyromark.events_with_range(shown, options=_OPTIONS):
        kind, details = _named(event)
        if kind == "End":
            node = around.pop()
            around[-1].children.append(node._replace(children=[]))
        elif kind == "Start":
            around.append(_Node(*_named(details), place["start"], place["end"], []))
            continue
        else:
            around[-1].children.append(node := _Node(kind, None, place["start"], place["end"], []))
        if node.kind == "TableCell":
            cells.append(node)
        elif node.kind == "Table":
            edges = pairwise([(0, node.start), *((c.start, c.end) for c in cells), (node.end, 0)])
            yield from (Edit(start, end, BREAK) for (_, start), (end, _) in edges if start < end)
            cells = []
        else:
            yield from _marks(node, shown)


def _ascii(text: str) -> str:
    """The parser counts bytes, so it is shown a letter, a space or a mark for each character."""
    others = (c for c in set(text) if not c.isascii())
    return text.translate(
        {ord(c): "x" if c.isalnum() else " " if c.isspace() else "," for c in others}
    )


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _marks(node: _Node, text: str) -> Iterator[Edit]:
    kind, details, start, end, children = node
    is_a_note = kind == "Link" and _NUMBER.match(text, start)
    if kind in ("Image", "Rule") or is_a_note or (kind == "Link" and not children):
        yield Edit(start, end, BREAK * (kind == "Rule"))
    elif kind == "CodeBlock":
        yield from (Edit(*fence.span(), BREAK) for fence in _FENCE.finditer(text, start, end))
    elif kind == "Code" and text[start + 1] != "`" and "'" not in text[start:end]:  # not ``Go''
        yield from (Edit(start, start + 1), Edit(end - 1, end))
    elif kind in (*_INLINE, "Heading") and children:
        sides = text[start - 1 : start] + text[end : end + 1]
        is_in_a_word = kind == "Emphasis" and any(map(str.isalnum, sides))  # as in 2*3*4
        is_a_label = kind == "Link" and details["link_type"] == "Shortcut"
        if not (is_in_a_word or (is_a_label and "/" not in details["dest_url"])):
            gap = BREAK * (kind == "Heading")
            yield from (Edit(start, children[0].start, gap), Edit(children[-1].end, end, gap))
