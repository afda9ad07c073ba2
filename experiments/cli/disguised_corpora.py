"""Recognising a corpus format under a name such as a.conll.txt, so that it is not read as prose."""

import re
from collections import Counter

_OPENING = 20_000  # characters
_SIGNS = {
    "conllu": r"^1(\t[^\t\n]*){9}$",
    "conll": r"^# ?begin document",
    "jsonl": r'\A\s*\{.*"(doc_key|sentences|clusters|text)"\s*:',
    "brackets": r"^#document\b|\D\]\d[^\[\]]*\[",
    "sacr": r"^#(COLOR|TOKENIZATION-TYPE|textid):",
}
# Labels that are words could be prose, as in "[walk]ed", unless one marks two different phrases.
_LABELS = {
    "brackets": r"\[(?P<phrase>[^\W\d][^\[\]]+)\](?P<label>[A-Za-z]\w*)",
    "sacr": r"(?<![\\\w}])\{(?P<label>\w+)(?P<phrase>(?::\w+=| \w)[^{}]*)",
}
_ROW = re.compile(r"[\t ]([-_]|(\(\d+\)?|\d+\))(\|\S+)?)\s*$")  # of CoNLL without a heading


def format_in(text: str) -> str | None:
    """The corpus format whose markup the text shows, if any."""
    opening = text[:_OPENING].removeprefix("\ufeff")
    for name, sign in _SIGNS.items():
        if re.search(sign, opening, re.MULTILINE):
            return name
    for name, label in _LABELS.items():
        marked = {(found["label"], found["phrase"]) for found in re.finditer(label, opening)}
        if max(Counter(label for label, _ in marked).values(), default=0) > 1:
            return name
    rows = [_ROW.search(line) for line in opening.splitlines() if line.strip()]
    ends = {row[1] in "-_" for row in rows if row}
    return "conll" if len(ends) == 2 and rows.count(None) < len(rows) / 10 else None
