"""Which column of a CoNLL file holds what. Only the brackets have a fixed place, the last."""

import re
from typing import NamedTuple

_NUMBER = re.compile(r"\d+(?:[-_.]\d+)?")


class Layout(NamedTuple):
    word: int
    tag: int | None = None
    parse: int | None = None
    speaker: int | None = None


_CONLL_2012 = Layout(word=3, tag=4, parse=5, speaker=9)
_SEMEVAL_2010 = Layout(word=1, tag=4)


def layout_of(cells: list[str], width: int) -> Layout:
    """Judged by one sentence, whose cells come row after row.

    The word comes after the columns that name the document and its part, which stay the same,
    and after the one that numbers the words. A file may lack any of those.
    """
    leading = [set(cells[i::width]) for i in range(min(_CONLL_2012.word, width - 2))]
    numbers = [i for i, column in enumerate(leading) if all(map(_NUMBER.fullmatch, column))]
    if len(cells) == width:  # in a single row nothing changes
        word = numbers[-1] + 1 if numbers else 0
    elif 1 in numbers and 2 in numbers:  # a part's number and a word's, whatever comes first
        word = 3
    else:
        word = next((i for i, column in enumerate(leading) if len(column) > 1), len(leading))
        while word in numbers:
            word += 1
    if word == _CONLL_2012.word:
        return _CONLL_2012
    if word == _SEMEVAL_2010.word and width > 5:
        return _SEMEVAL_2010
    return Layout(word, tag=word + 1 if width == word + 3 else None)
