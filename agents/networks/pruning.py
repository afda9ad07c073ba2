"""Which pairs of mentions get a vector: all in a short text, and some dozens each in a long one.

No gold and no trained weight has a say.
"""

from collections.abc import Hashable, Iterator
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.networks.candidates import CandidatePairs
from clustercoref.document import Document, Span
from clustercoref.features.mentions import PRONOUN, Ints, MentionTraits, mention_traits

ALL_PAIRS_UP_TO, NEAREST = 3000, 48  # mentions
_SHIFT = 32  # a pair's key is `anaphor << _SHIFT | antecedent`
_BACK = (1, 2, 3, 5, 8, 13, 21, 34, 55, 2**30)  # uses of the same word; the last is its first use
_PER_USE, _PER_DISTANCE = 0.1, 0.06  # of their logarithms, beside a cosine in the cheap score
_BLOCK = 512


def candidate_pairs(
    document: Document,
    mentions: tuple[Span, ...],
    encoder: Encoder | None = None,
    all_pairs_up_to: int = ALL_PAIRS_UP_TO,
    word_lists: bool = True,
    nearest: int = NEAREST,
) -> CandidatePairs:
    """In a long text: near mentions, matching ones, and the likeliest far ones."""
    passage = Passage.of(document)
    if not mentions or (len(mentions) <= all_pairs_up_to and passage.is_whole):
        return CandidatePairs.all(len(mentions))
    traits = mention_traits(passage.plain, mentions, word_lists)
    anaphors, keys = passage.piece.anaphors(mentions), _near_and_matching(traits, nearest)
    keys = keys[slice(*keys.searchsorted([anaphors.start << _SHIFT, anaphors.stop << _SHIFT]))]
    vectors = encoder.fixed_at(passage, traits.head) if encoder else None
    keys = _distinct([keys, *_far(traits, anaphors, vectors, nearest)])
    ends = np.stack([keys >> _SHIFT, keys & (2**_SHIFT - 1)])
    return CandidatePairs.some(ends, len(mentions), anaphors)


@lru_cache(maxsize=128)
def _near_and_matching(traits: MentionTraits, nearest: int) -> Ints:
    order = np.arange(len(traits.start))
    near = [order[gap:] << _SHIFT | order[:-gap] for gap in range(1, nearest + 1)]
    return _distinct([*near, *_matching(traits)])


def _distinct(parts: list[Ints]) -> Ints:
    """Several times faster than `np.unique`, which hashes."""
    keys = np.sort(np.concatenate(parts))
    return keys[np.diff(keys, prepend=-1) > 0]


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
        yield (holders << _SHIFT | holders[np.maximum(places - back, firsts)])[places > firsts]


def _far(t: MentionTraits, anaphors: range, vectors: Tensor | None, nearest: int) -> Iterator[Ints]:
    """The latest use of the wordings that are most alike, most used and most recent.

    So a description can find a name, and anything can find a main character.
    """
    nouns = np.flatnonzero(t.kind != PRONOUN)
    by_wording = np.argsort(t.text_id[nouns], kind="stable")
    wordings, nouns = t.text_id[nouns][by_wording], nouns[by_wording]
    uses = np.arange(1, len(nouns) + 1) - np.searchsorted(wordings, wordings)
    next_use = np.where(np.diff(wordings, append=-1) == 0, np.roll(nouns, -1), len(t.start))
    centre = 0.0 if vectors is None else vectors[nouns].mean(0, dtype=torch.float32)
    for start in range(max(nearest, anaphors.start), anaphors.stop, _BLOCK):
        i = np.arange(start, min(start + _BLOCK, anaphors.stop))
        current = (nouns < i[-1] - nearest) & (next_use >= start)
        j = nouns[current]
        gaps = torch.from_numpy(i[:, None] - j).float()
        scores = (
            _PER_USE * torch.from_numpy(uses[current]).log()
            - _PER_DISTANCE * gaps.clamp(min=1).log()
        )
        if vectors is not None:
            ours, theirs = (nn.functional.normalize(vectors[k] - centre) for k in (i, j))
            scores += ours @ theirs.T
        barred = torch.from_numpy((i[:, None] - j <= nearest) | (next_use[current] < i[:, None]))
        best = scores.masked_fill_(barred, -torch.inf).topk(
            min(2 * nearest // 3, len(j)), sorted=False
        )
        yield (i[:, None] << _SHIFT | j[best.indices.numpy()])[best.values.isfinite().numpy()]
