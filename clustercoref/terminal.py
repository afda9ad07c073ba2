"""Users' text stays text in a terminal."""

import re

_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, such as ESC, or that XML forbids."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
