"""Which earlier mentions each mention is paired with, where all pairs would be too many.

No gold and no trained weight has a say, so a book's pairs are chosen once.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache, partial
from weakref import WeakKeyDictionary, ref

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.encoders.base import Encoder
from clustercoref.document import Document, Span
from clustercoref.features.mentions import PRONOUN, Ints, MentionTraits, mention_traits

SHIFT = 32  # a pair's key is `anaphor << SHIFT | antecedent`
_NEAREST, _FAR = 48, 32
_BACK = (1, 2, 3, 5, 8, 13, 21, 34, 55, 2**30)  # uses of the same word; the last is its first use
_PER_USE, _PER_DISTANCE = 0.1, 0.06  # of their logarithms, beside a cosine in the cheap score
_BLOCK = 512
_Finder = Callable[[Document, tuple[Span, ...]], Ints]
_finders: WeakKeyDictionary[Encoder, _Finder] = WeakKeyDictionary()


def reach(document: Document, mentions: tuple[Span, ...], encoder: Encoder | None) -> Ints:
    """The sorted keys of the pairs: near ones, matching ones, and the likeliest far ones."""
    if encoder is None:
        return _without_vectors(document, mentions)
    if encoder not in _finders:
        _finders[encoder] = _remembering(ref(encoder))
    return _finders[encoder](document, mentions)


def _remembering(encoder: "ref[Encoder] | None") -> _Finder:
    return lru_cache(maxsize=128)(partial(_find, encoder))


def _find(encoder: "ref[Encoder] | None", document: Document, mentions: tuple[Span, ...]) -> Ints:
    traits, reader = mention_traits(document, mentions), encoder and encoder()
    nouns = np.flatnonzero(traits.kind != PRONOUN)
    vectors = reader.fixed_at(document, traits.head) if reader else None
    order = np.arange(len(mentions))
    near = [order[gap:] << SHIFT | order[:-gap] for gap in range(1, _NEAREST + 1)]
    return np.unique(np.concatenate([*near, *_matching(traits), *_far(traits, nouns, vectors)]))


_without_vectors = _remembering(None)


def _matching(t: MentionTraits) -> Iterator[Ints]:
    """Those that share a wording, a head, a word of a name or a family of pronouns.

    They are drawn ever more thinly from the whole text, so a recent mistake can be outvoted.
    """
    ids: dict[Hashable, int] = {}
    columns = t.family.tolist(), t.text_id.tolist(), t.head_id.tolist(), t.names
    held = [
        (ids.setdefault(word, len(ids)), mention)
        for mention, (family, text, head, names) in enumerate(zip(*columns, strict=True))
        for word in ([family] if family else [("text", text), ("head", head), *sorted(names)[:3]])
    ]
    words, holders = np.array(sorted(held), np.int64).reshape(-1, 2).T
    places, firsts = np.arange(len(words)), np.searchsorted(words, words)
    for back in _BACK:
        yield (holders << SHIFT | holders[np.maximum(places - back, firsts)])[places > firsts]


def _far(t: MentionTraits, nouns: Ints, vectors: Tensor | None) -> Iterator[Ints]:
    """The latest use of the wordings that are most alike, most used and most recent.

    So a description can find a name, and anything can find a main character.
    """
    by_wording = np.argsort(t.text_id[nouns], kind="stable")
    wordings, nouns = t.text_id[nouns][by_wording], nouns[by_wording]
    uses = np.arange(1, len(nouns) + 1) - np.searchsorted(wordings, wordings)
    next_use = np.where(np.diff(wordings, append=-1) == 0, np.roll(nouns, -1), len(t.start))
    centre = 0.0 if vectors is None else vectors[nouns].mean(0, dtype=torch.float32)
    for start in range(_NEAREST, len(t.start), _BLOCK):
        i = np.arange(start, min(start + _BLOCK, len(t.start)))
        current = (nouns < i[-1] - _NEAREST) & (next_use >= start)
        j = nouns[current]
        gaps = torch.from_numpy(i[:, None] - j).float()
        scores = _PER_USE * torch.from_numpy(uses[current]).log() - _PER_DISTANCE * gaps.log()
        if vectors is not None:
            ours, theirs = (nn.functional.normalize(vectors[k] - centre) for k in (i, j))
            scores += ours @ theirs.T
        scores[(gaps <= _NEAREST) | torch.from_numpy(next_use[current] < i[:, None])] = -torch.inf
        best = scores.topk(min(_FAR, len(j)), sorted=False)
        yield (i[:, None] << SHIFT | j[best.indices.numpy()])[best.values.isfinite().numpy()]
