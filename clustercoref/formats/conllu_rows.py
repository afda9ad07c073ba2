"""The lines of CoNLL-U, as its reader and its writer both see them."""

import re
from typing import NamedTuple

from clustercoref.errors import InputError

_ID = re.compile(r"\d{1,9}(?:([.-])\d{1,9})?")  # a word, an empty node or a multiword token
BRACKET = re.compile(r"\(([^()]+)(\))?|(?<![^()])([^()]+)\)")  # opening, closed at once, closing
RELATIONS = frozenset(["Bridge", "SplitAnte", "Split"])  # between entities
COREFERENCE = RELATIONS | {"Entity"}  # the attributes that name entities
FIELDS = ("eid", "etype", "head", "other")  # of an opening bracket, unless a file names others
NO_PARSE = "# parse = none"  # marks a sentence whose tree is only there because UD demands one
NO_TAG = "X"


class Row(NamedTuple):
    id: str
    word: str
    lemma: str
    universal_tag: str
    tag: str
    features: str
    governor: str
    relation: str
    enhanced: str
    misc: str

    @classmethod
    def of(cls, line: str, place: str = "") -> "Row":
        cells = [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else line.split()
        if "\t" not in line and len(cells) > 10:  # only the word and the last column hold spaces
            cells[9:] = [" ".join(cells[9:])]
        if len(cells) != 10:
            raise InputError(f"{place}: {len(cells)} columns, where CoNLL-U has 10")
        if not _ID.fullmatch(cells[0]):
            raise InputError(f"{place}: {cells[0]!r} is not a word's number, such as 7, 7.1 or 7-8")
        return cls(*cells)

    def attributes(self) -> dict[str, str]:
        return dict(pair.partition("=")[::2] for pair in self.misc.split("|") if pair != "_")

    def line(self, brackets: str = "") -> str:
        """With these brackets in place of all the coreference that it had."""
        pairs = [p for p in self.misc.split("|") if p.partition("=")[0] not in COREFERENCE]
        pairs = [f"Entity={brackets}"] * bool(brackets) + [p for p in pairs if p != "_"]
        return "\t".join([*self[:-1], "|".join(pairs) or "_"])
