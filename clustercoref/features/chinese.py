"""Telling Chinese from other text, and where it has spaces."""

import re
from collections.abc import Sequence
from itertools import pairwise

HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
_HAN = re.compile(HAN)


def is_chinese(tokens: Sequence[str]) -> bool:
    """Whether at least half of the words have a Han character."""
    han = sum(not token.isascii() and bool(_HAN.search(token)) for token in tokens)
    return han > 0 and 2 * han >= sum(any(map(str.isalpha, token)) for token in tokens)


def gaps(tokens: Sequence[str]) -> list[str]:
    """What stands before each token of a Chinese text: a space only between two Latin words."""
    edges = (before[-1:] + token[:1] for before, token in pairwise(["\n", *tokens]))
    return [" " if edge.isascii() and edge.isalnum() else "" for edge in edges]
