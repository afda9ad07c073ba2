"""Lee, He, Lewis and Zettlemoyer, "End-to-end Neural Coreference Resolution" (EMNLP 2017)."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.model import detector_of
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.detectors.base import MentionDetector
from clustercoref.agents.detectors.learned import spans_up_to
from clustercoref.agents.encoders.recurrent import LstmEncoder
from clustercoref.agents.networks.genres import GenreVector
from clustercoref.agents.networks.pair_scorer import PairScorer
from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pruning import candidate_pairs
from clustercoref.agents.policies.ranking import Ranker, ranking_loss
from clustercoref.document import Document, Span, in_text_order
from clustercoref.errors import InputError, check_range
from clustercoref.features.flags import Flags
from clustercoref.features.mentions import Ints

_DISTANCES = np.array([2, 3, 4, 5, 8, 16, 32, 64])
_PRIOR = -4.0  # few spans are mentions
_BLOCK = 100_000  # spans that are scored at once


class _Tokens(NamedTuple):
    """What each token adds to the first layer over a span: [tokens, size], but for `attention`."""

    first: Tensor
    last: Tensor
    head: Tensor
    attention: Tensor  # [tokens, 1]


class EndToEnd(Ranker):
    """Scores every span, keeps the best, and ranks their antecedents.

    A pair scores the sum of its two mention scores and an antecedent score; no antecedent scores
    0. With `PrunedSpans` as its detector it plays its own spans, and otherwise those it is given.

    Args:
        encoder: Reads the words.
        max_width: The most tokens in a span.
        per_token: How many spans pruning keeps, for each token.
        size: The length of a span's vector.
        hidden_size: The width of the first layer over a pair.
        dropout: On the LSTM's output and on the kept spans' vectors.
        mention_weight: The weight of a cross-entropy loss on the mention scores. The paper has
            none, and so cannot tell a singleton from a span that is no mention.
        max_candidates: The most merges that a step offers.
        pass_bias: Added to pass's score outside training.
    """

    trains_in_pieces = False  # its pruning ranks the spans of the whole text

    def __init__(
        self,
        encoder: LstmEncoder | None = None,
        max_width: int = 12,
        per_token: float = 0.2,
        size: int = 128,
        hidden_size: int = 96,
        dropout: float = 0.2,
        mention_weight: float = 1.0,
        max_candidates: int = 8,
        pass_bias: float = 0.0,
    ) -> None:
        super().__init__(max_candidates, pass_bias)
        check_range("max_width", max_width, 1)
        check_range("per_token", per_token, 0.001)
        check_range("size", size, 1)
        check_range("hidden_size", hidden_size, 2)
        check_range("dropout", dropout, 0, 1)
        self.max_width, self.per_token, self.mention_weight = max_width, per_token, mention_weight
        self.encoder, self.dropout = encoder or LstmEncoder(), nn.Dropout(dropout)
        self.ends = nn.Linear(self.encoder.size, 2 * size)
        self.attention = nn.Linear(self.encoder.size, 1)
        self.head = nn.Linear(self.encoder.input_size, size, bias=False)
        self.width, self.genre = nn.Embedding(max_width, size), GenreVector(size)
        nn.init.zeros_(self.width.weight)
        self.mention_score = nn.Sequential(nn.Linear(size, 64), nn.ReLU(), nn.Linear(64, 1))
        self.antecedent_score = PairScorer(size, len(_DISTANCES) + 1, hidden_size)

    def prune(self, document: Document) -> dict[Span, float]:
        """The spans that it keeps, with their mention scores."""
        if not document.tokens:
            return {}
        spans = spans_up_to(document, self.max_width)
        tokens = self.read(document).outputs[self]
        with torch.no_grad():
            return self._best(document, spans, self._all_scores(tokens, spans))

    def loss(self, document: Document) -> Tensor:
        tokens, spans = self.read(document).outputs[self], spans_up_to(document, self.max_width)
        scores, mentions = self._all_scores(tokens, spans), document.mentions
        gold = set(mentions)
        if isinstance(detector_of(self), PrunedSpans):
            mentions = in_text_order(self._best(document, spans, scores))
        right = scores.new_tensor([span in gold for span in map(tuple, spans.tolist())])
        missed = nn.functional.binary_cross_entropy_with_logits(scores, right, reduction="sum")
        vectors = self._score_pairs(document, tokens, mentions)
        ranking = ranking_loss(vectors, document, mentions)
        return ranking + self.mention_weight * missed / max(len(gold), 1)

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        if not mentions:
            return PairVectors(*self.ends.weight.new_zeros(2, 0, 1))
        return self._score_pairs(document, self.read(document).outputs[self], mentions)

    def read(self, document: Document) -> Passage:
        """The document with the encoder's pass, which serves the pruning, play and the losses."""
        passage = Passage.of(document)
        if self in passage.outputs or not passage.tokens:
            return passage
        return passage.with_output(self, self._tokens(passage.without_clusters().without_syntax()))

    def _tokens(self, document: Document) -> _Tokens:
        embedded = self.encoder.embed(document)
        states = self.dropout(self.encoder.in_context(embedded, document))
        first, last = self.ends(states).chunk(2, dim=1)
        return _Tokens(first, last, self.head(embedded), self.attention(states))

    def _span_vectors(self, tokens: _Tokens, spans: Ints) -> Tensor:
        """A layer over the two end states, the attention over the span's words and the width."""
        device, widths = tokens.first.device, spans[:, 1] - spans[:, 0]
        firsts = widths.cumsum() - widths
        inside = np.arange(widths.sum()) + np.repeat(spans[:, 0] - firsts, widths)
        words, bags = torch.as_tensor(inside, device=device), torch.as_tensor(firsts, device=device)
        odds = tokens.attention.clamp(-20, 20).exp()
        sums = nn.functional.embedding_bag(
            words, torch.cat([odds * tokens.head, odds], dim=1), bags, mode="sum"
        )
        start, end = torch.as_tensor(spans, device=device).T
        hidden = sums[:, :-1] / sums[:, -1:] + self.width(
            (end - start).clamp(max=self.max_width) - 1
        )
        hidden = hidden + tokens.first.index_select(0, start) + tokens.last.index_select(0, end - 1)
        vectors: Tensor = hidden.relu_()
        return vectors

    def _all_scores(self, tokens: _Tokens, spans: Ints) -> Tensor:
        blocks = np.array_split(spans, 1 + len(spans) // _BLOCK)
        scores = [self.mention_score(self._span_vectors(tokens, block)) for block in blocks]
        return torch.cat(scores)[:, 0] + _PRIOR

    def _best(self, document: Document, spans: Ints, scores: Tensor) -> dict[Span, float]:
        """From the highest score down, leaving out any span that crosses one already kept."""
        kept: dict[Span, float] = {}
        room, length = ceil(self.per_token * len(document.tokens)), len(document.tokens) + 1
        furthest_end, earliest_start = [0] * length, [length] * length  # by start, and by end
        values, order = scores.detach().cpu().sort(descending=True, stable=True)
        for (start, end), score in zip(spans[order.numpy()].tolist(), values.tolist(), strict=True):
            if len(kept) == room:
                break
            inner = range(start + 1, end)
            if not any(furthest_end[k] > end or earliest_start[k] < start for k in inner):
                kept[Span(start, end)] = score
                furthest_end[start] = max(furthest_end[start], end)
                earliest_start[end] = min(earliest_start[end], start)
        return kept

    def _score_pairs(
        self, document: Document, tokens: _Tokens, mentions: Sequence[Span]
    ) -> PairVectors:
        vectors = self._span_vectors(tokens, np.array(mentions))
        names = document.speakers or [""] * len(document.tokens)
        speakers = np.unique([names[span.start] for span in mentions], return_inverse=True)[1]

        def features(i: Ints, j: Ints) -> Flags:
            return np.column_stack([(i - j)[:, None] >= _DISTANCES, speakers[i] == speakers[j]])

        layers = self.antecedent_score(self.dropout(vectors) + self.genre(document), features)
        candidates = candidate_pairs(document, tuple(mentions))
        scored = PairVectors.of(layers, vectors.new_zeros(len(vectors), 1), candidates)
        return scored.with_mention_scores(self.mention_score(vectors)[:, 0] + _PRIOR)


class PrunedSpans(MentionDetector):
    """Hands `EndToEnd` the spans that its own pruning keeps. It has no weights.

    Args:
        threshold: The least probability of a mention. The paper has 0, which suits a corpus
            without singletons: a span that joins no other is dropped anyway.
    """

    reads_syntax = False

    def __init__(self, threshold: float = 0.0) -> None:
        check_range("threshold", threshold, 0, 1)
        self._least = torch.tensor(float(threshold)).logit().item()

    def build(self, policy: BatchPolicy) -> None:
        if not isinstance(policy, EndToEnd):
            raise InputError(f"PrunedSpans is for EndToEnd, not {type(policy).__name__}")
        self._policy = policy

    def read(self, document: Document) -> Passage:
        return self._policy.read(document)

    def find(self, document: Document) -> list[Span]:
        return [
            span for span, score in self._policy.prune(document).items() if score >= self._least
        ]
