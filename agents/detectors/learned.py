"""A network that scores every span, after Lee et al., "End-to-end Neural Coreference Resolution"
(EMNLP 2017)."""

from functools import partial
from math import ceil, log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.detectors.base import MentionDetector
from clustercoref.agents.encoders.base import Encoder
from clustercoref.agents.networks.blocks import over_pairs_sampled
from clustercoref.agents.networks.dropout import Dropout
from clustercoref.agents.networks.genres import GenreVector
from clustercoref.agents.networks.heads import MOST_HEADS, HeadsLinear, for_each_head
from clustercoref.document import Document, Span
from clustercoref.errors import InputError, check_range, warn
from clustercoref.features.mentions import Ints

_PRIOR = -5.0  # about one span in 150 is a mention
_SHORT = 50  # tokens; a sentence or two can be far denser in mentions than a document
_BLOCK = 100_000  # spans that are scored at once


class _Scored(NamedTuple):
    spans: Tensor  # [spans, 2], in order of start and then end
    logits: Tensor  # [spans, heads]


class LearnedDetector(MentionDetector, nn.Module):
    """Scores each span of a sentence, nested ones too, and keeps the likeliest.

    Args:
        encoder: Gives the tokens' vectors. By default, the policy's.
        proposals: Another detector. Then only its spans are scored, which makes this a filter.
        threshold: The least probability of a mention. Where singletons are dropped it can be low,
            since the policy leaves spurious mentions alone.
        per_token: The most mentions for each token of a document. A shorter one counts as 50.
        max_width: The most tokens in a mention, unless it was proposed.
        joint: Whether a MentionRanker adds the two mentions' log-probabilities to a pair's score,
            so that its loss trains this network too.
        size: The width of the layers.
        dropout: On the tokens' vectors.
        genres: Whether it takes in the document's genre, which can tell two schemes apart.
        heads: How many such networks read the one encoder. Their log-odds are averaged.
        gradient_share: Below 1, the backward pass samples at most this share of the spans, by the
            size of their gradients. It is right on average, and much faster.
    """

    def __init__(
        self,
        encoder: Encoder | None = None,
        proposals: MentionDetector | None = None,
        threshold: float = 0.4,
        per_token: float = 0.4,
        max_width: int = 40,
        joint: bool = False,
        size: int = 256,
        dropout: float = 0.3,
        genres: bool = False,
        heads: int = 1,
        gradient_share: float = 1.0,
    ) -> None:
        super().__init__()
        check_range("threshold", threshold, 0.0001, 1)
        check_range("per_token", per_token, 0)
        check_range("max_width", max_width, 1)
        check_range("size", size, 4)
        check_range("dropout", dropout, 0, 1)
        check_range("heads", heads, 1, MOST_HEADS)
        check_range("gradient_share", gradient_share, 0.001, 1)
        if isinstance(proposals, nn.Module):
            raise InputError("the proposals must come from a detector that has no weights")
        self._given_encoder, self.proposals = [encoder], proposals  # a list is no submodule
        self.reads_syntax = bool(proposals and proposals.reads_syntax)
        self.threshold, self.per_token, self.max_width = threshold, per_token, max_width
        self.joint, self.size, self.dropout = joint, size, Dropout(dropout)
        self.heads, self.gradient_share = heads, gradient_share
        self.genre = GenreVector(heads * size) if genres else None

    def build(self, policy: BatchPolicy) -> None:
        modules = policy.modules() if isinstance(policy, nn.Module) else ()
        own = next((module for module in modules if isinstance(module, Encoder)), None)
        encoder = self._given_encoder[0] or (own and own.for_detector())
        if encoder is None:
            raise InputError(f"{type(policy).__name__} has no encoder; give --detector.encoder")
        if self.joint and not getattr(policy, "reads_mention_scores", False):
            warn(f"detector.joint has no effect on {type(policy).__name__}")
        if self.proposals:
            self.proposals.build(policy)
        size, half, linear = self.size, self.size // 2, partial(HeadsLinear, self.heads)
        self.encoder, self.from_tokens = encoder, linear(encoder.size, size)
        self.context = linear(3 * size, size)
        # What a token adds to a span as its first word, as its last, and as any word.
        self.first, self.last = linear(size, 2 * half), linear(size, 2 * half)
        self.inside = linear(size, 1)
        self.width = nn.Embedding(self.max_width, self.heads * half)
        nn.init.zeros_(self.width.weight)
        self.score = linear(half, 1)

    def read(self, document: Document) -> Passage:
        """One pass serves `find`, the policy and the loss."""
        passage = Passage.of(document)
        if self in passage.outputs:
            return passage
        text = passage.without_clusters()
        text = text if self.reads_syntax else text.without_syntax()
        text = self.encoder.read(text) if text.tokens else text
        return passage.with_outputs({**text.outputs, self: self._score(text)})

    def find(self, document: Document) -> list[Span]:
        spans, logits = self.read(document).outputs[self]
        room = ceil(self.per_token * max(len(document.tokens), _SHORT))
        best = logits.detach().mean(1).topk(min(len(logits), room))
        kept = best.indices[best.values.sigmoid() >= self.threshold]
        return [Span(*span) for span in spans[kept].tolist()]

    def log_probabilities(self, document: Document, mentions: tuple[Span, ...]) -> Tensor:
        """Of being a mention. One that `find` would not keep stands at the threshold."""
        if not Passage.of(document).is_whole:  # its links reach far outside it
            logits = self._logits(document, np.array(mentions, np.int64).reshape(-1, 2))
            return nn.functional.logsigmoid(logits.mean(1)).clamp(min=log(self.threshold))
        spans, logits = self.read(document).outputs[self]
        places, found = _places(spans, mentions, len(document.tokens))
        known = torch.cat(
            [nn.functional.logsigmoid(logits.mean(1)), logits.new_full([1], -torch.inf)]
        )
        return known[places.where(found, len(logits))].clamp(min=log(self.threshold))

    def loss(self, document: Document) -> Tensor:
        """Cross-entropy over the spans, per gold mention."""
        spans, logits = self.read(document).outputs[self]
        in_play = Passage.of(document).piece.tokens
        gold = tuple(span for span in document.mentions if span.start in in_play)
        places, found = _places(spans, gold, len(document.tokens))
        right = torch.zeros_like(logits).index_fill_(0, places[found], 1)
        total = nn.functional.binary_cross_entropy_with_logits(logits, right, reduction="sum")
        return total / (self.heads * max(len(found), 1))

    def _score(self, document: Passage) -> _Scored:
        spans = self._spans(document)
        blocks = (
            self._logits(document, spans[k : k + _BLOCK]) for k in range(0, len(spans), _BLOCK)
        )
        logits = torch.cat([self.score.bias[None][:0], *blocks])
        return _Scored(torch.as_tensor(spans, device=logits.device), logits)

    def _logits(self, document: Document, spans: Ints) -> Tensor:
        """It reads only the spans' tokens and their neighbours."""
        if not len(spans):
            return self.score.bias[None][:0]
        length = len(document.tokens)
        opened = np.bincount((spans[:, 0] - 1).clip(min=0), minlength=length + 2)
        depth = (opened - np.bincount(spans[:, 1] + 1, minlength=length + 2)).cumsum()
        offsets = np.flatnonzero(depth[:length])
        whole = len(offsets) == length
        vectors = self.encoder(document) if whole else self.encoder.at(document, offsets)
        tokens = self._in_context(document, vectors)
        sums = nn.functional.pad(self.inside(tokens)[..., 0].cumsum(0), (0, 0, 1, 0))
        first, last = self.first(tokens).contiguous(), self.last(tokens).contiguous()
        inputs = [first, last, sums, self.width.weight, *self.score.parameters()]
        layers = partial(self._of_spans, first, last, sums)
        return over_pairs_sampled(
            layers, offsets.searchsorted(spans).T, inputs, self.gradient_share
        )

    def _in_context(self, document: Document, vectors: Tensor) -> Tensor:
        """[tokens, heads, size]: each with its two neighbours."""
        words = self.from_tokens(self.dropout(for_each_head(vectors, self.heads)))
        if self.genre:
            words = words + self.genre(document).view(self.heads, -1)
        words = self.dropout(words.contiguous().relu())
        padded = nn.functional.pad(words, (0, 0, 0, 0, 1, 1))
        around = torch.cat([padded[:-2], words, padded[2:]], dim=2)
        tokens: Tensor = words + self.dropout(self.context(around).relu())
        return tokens

    def _of_spans(self, first: Tensor, last: Tensor, sums: Tensor, *ends: Ints) -> Tensor:
        """[spans, heads]"""
        start, end = (torch.as_tensor(offsets, device=sums.device) for offsets in ends)
        first_term, first_factor = first.index_select(0, start).chunk(2, dim=2)
        last_term, last_factor = last.index_select(0, end - 1).chunk(2, dim=2)
        hidden = self.width((end - start).clamp(max=self.max_width) - 1).view(first_term.shape)
        hidden = hidden.add(first_term).add_(last_term).relu_()  # [spans, heads, size / 2]
        logits = self.score(hidden)[..., 0] + (first_factor * last_factor).sum(2) / self.size**0.5
        inside = (sums[end] - sums[start]) / (end - start).sqrt()[:, None]
        scores: Tensor = logits + inside + _PRIOR
        return scores

    def _spans(self, document: Passage) -> Ints:
        if not self.proposals:
            return spans_up_to(document, self.max_width)
        found = (s for s in set(self.proposals(document.plain)) if s[0] in document.piece.tokens)
        return np.array(sorted(found), np.int64).reshape(-1, 2)


def spans_up_to(document: Document, max_width: int) -> Ints:
    """All spans within a sentence, in order of start and then end: [spans, 2]."""
    firsts = np.array(Passage.of(document).piece.tokens, np.int64)
    limits = [end for _, end in document.sentences]
    counts = (np.take(limits, np.searchsorted(limits, firsts, "right")) - firsts).clip(
        max=max_width
    )
    counts = counts.astype(np.int64)
    starts = firsts.repeat(counts)
    widths = np.arange(1, len(starts) + 1) - (counts.cumsum() - counts).repeat(counts)
    return np.stack([starts, starts + widths], axis=1)


def _places(spans: Tensor, mentions: tuple[Span, ...], tokens: int) -> tuple[Tensor, Tensor]:
    """Where each mention stands among the spans, and whether it is there at all."""
    keys, wanted = (
        pairs[:, 0] * (tokens + 1) + pairs[:, 1]
        for pairs in (spans, spans.new_tensor(mentions).reshape(-1, 2))
    )
    places = torch.searchsorted(keys, wanted)
    return places, torch.cat([keys, keys.new_full([1], -1)])[places] == wanted
