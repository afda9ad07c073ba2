"""Recognising a corpus format under a name such as a.conll.txt, so that it is not read as prose."""

import re
from collections import Counter

_OPENING = 20_000  # characters
_SIGNS = {
    "conllu": r"^1(\t[^\t\n]*){9}$",
    "conll": r"^# ?begin document|[\t ][-_]\r*\n.*[\t ]\(\d+\)?\r*$",  # or rows without a heading
    "jsonl": r'\A\s*\{.*"(doc_key|sentences|clusters)"\s*:',
    "brackets": r"^#document\b|\D\]\d[^\[\]]*\[",
    "sacr": r"^#(COLOR|TOKENIZATION-TYPE|textid):",
}
# Labels that are words could be prose, as in "[walk]ed", unless one comes twice.
_LABELS = {"brackets": r"\w\w\](\w+)", "sacr": r"(?<![\\\w}])\{(\w+)(?::\w+=| \w)"}


def format_in(text: str) -> str | None:
    """The corpus format whose markup the text shows, if any."""
    opening = text[:_OPENING].removeprefix("\ufeff")
    for name, sign in _SIGNS.items():
        if re.search(sign, opening, re.MULTILINE):
            return name
    for name, label in _LABELS.items():
        if max(Counter(re.findall(label, opening)).values(), default=0) > 1:
            return name
    return None
