"""How much of their wording two mentions share, in any script and however a word is inflected."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from clustercoref.compiled import kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
# A Han character, a kana or a Hangul syllable says about as much as three letters.
_DENSE = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af]"
_FRAGMENT = re.compile(f"(?=({_DENSE}.|.{{1,3}}?{_DENSE}|.{{4}}))")
_SPACE_IN_DENSE = re.compile(f"(?<={_DENSE}) | (?={_DENSE})")
_LONGEST = 60  # characters of a mention that count


def wording(tokens: Sequence[str]) -> str:
    """Without case, and the same however a script without spaces was cut into tokens."""
    return _SPACE_IN_DENSE.sub("", " ".join(tokens).casefold())


def stem(word: str) -> str:
    """About the first four letters, which an ending or a Korean particle leaves as they are."""
    return word.casefold()[: 2 if "\uac00" <= word[:1] <= "\ud7af" else 4]


class Overlap:
    """A wording is a set of fragments of about four letters. A common fragment weighs less."""

    def __init__(self, wordings: Sequence[str]) -> None:
        ids: dict[str, int] = {}
        sets = {
            text: sorted({ids.setdefault(fragment, len(ids)) for fragment in _fragments(text)})
            for text in dict.fromkeys(wordings)
        }
        places = {text: place for place, text in enumerate(sets)}
        self._places = np.fromiter(map(places.__getitem__, wordings), np.int64)
        self._bounds = np.cumsum([0, *map(len, sets.values())])
        self._fragments = np.fromiter(chain.from_iterable(sets.values()), np.int64)
        weights = np.bincount(self._fragments)[self._fragments] ** -0.5
        totals = np.add.reduceat(weights, self._bounds[:-1]) if sets else weights
        self._shares = (weights / totals.repeat(np.diff(self._bounds))).astype(np.float32)

    def features(self, anaphors: Ints, antecedents: Ints) -> Floats:
        """[pairs, 4]: the share of each in the other, and whether it is most."""
        shares = np.zeros((len(anaphors), 2), np.float32)
        ends = self._places[anaphors], self._places[antecedents]
        _add_shares(self._bounds, self._fragments, self._shares, *ends, shares)
        return np.concatenate([shares, shares > 0.55], axis=1)


def _fragments(text: str) -> list[str]:
    padded = f" {text[:_LONGEST]} "
    return _FRAGMENT.findall(padded) or [padded]


@kernel
def _add_shares(
    bounds: Ints, fragments: Ints, shares: Floats, ours: Ints, theirs: Ints, out: Floats
) -> None:
    for k in range(len(out)):
        i, j = bounds[ours[k]], bounds[theirs[k]]
        i_end, j_end = bounds[ours[k] + 1], bounds[theirs[k] + 1]
        while i < i_end and j < j_end:
            one, other = fragments[i], fragments[j]
            if one == other:
                out[k, 0] += shares[i]
                out[k, 1] += shares[j]
            i += one <= other
            j += other <= one
