"""Mention ranking: each mention takes its best antecedent, or none."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from clustercoref.agents.core.encoding import GIVEN
from clustercoref.agents.core.model import can_drop, detector_of
from clustercoref.agents.core.oracle import entities_of
from clustercoref.agents.core.passage import Passage
from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.detectors.learned import LearnedDetector
from clustercoref.agents.networks.pair_vectors import PairVectors, tensor_like
from clustercoref.agents.networks.pairs import PairNetwork, spread
from clustercoref.document import Document, Span
from clustercoref.envs import Links, Offers
from clustercoref.errors import check_range
from clustercoref.features.flags import Flags

_NEVER = -100.0  # the log-odds of dropping a mention that was given


class Ranker(BatchPolicy[PairVectors], nn.Module):
    """What the rankers share. Each has its own way to encode pairs of mentions."""

    trains_in_pieces = True

    def __init__(self, max_candidates: int, pass_bias: float, drop_bias: float = 0.0) -> None:
        super().__init__()
        check_range("max_candidates", max_candidates, 1)
        self.max_candidates, self.pass_bias, self.drop_bias = max_candidates, pass_bias, drop_bias

    @abstractmethod
    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors: ...

    def links_of(self, encoded: PairVectors) -> Links:
        return encoded.links()

    def join(self, encodings: Sequence[PairVectors]) -> PairVectors:
        return PairVectors.joined(encodings)

    def scores(self, encoded: PairVectors, offers: Offers) -> Tensor:
        passes, merges = encoded.first_alone(offers)[:, -1], encoded.linked(offers)[..., -1]
        return self._with_drop(self._with_pass(passes, merges), encoded, offers)

    def loss(self, document: Document) -> Tensor:
        mentions, vectors = self.encoded_for_loss(document)
        return ranking_loss(vectors, document, mentions)

    def _with_pass(self, passes: Tensor, merges: Tensor) -> Tensor:
        return torch.cat(
            [(passes if self.training else passes + self.pass_bias)[:, None], merges], 1
        )

    def _with_drop(self, scores: Tensor, encoded: PairVectors, offers: Offers) -> Tensor:
        """Whether it is a mention is one question, and what it refers to another: drop's
        probability does not depend on the other actions' scores."""
        if (drops := encoded.dropping(offers)) is None:
            return scores
        offered = scores.masked_fill(tensor_like(scores, ~offers.action_mask[:, :-1]), -torch.inf)
        drops = drops if self.training else drops + self.drop_bias
        return torch.cat([scores, offered.logsumexp(1, keepdim=True) + drops], dim=1)

    def _add_drop(self, pairs: PairNetwork) -> None:
        """At first a mention is as likely to be kept as a learned detector finds it."""
        self.drop, self.drop_score = True, nn.Linear(pairs.size - 1, 1)
        nn.init.zeros_(self.drop_score.weight)
        nn.init.zeros_(self.drop_score.bias)

    def _with_detector(
        self, pairs: PairNetwork, document: Document, mentions: tuple[Span, ...]
    ) -> PairVectors:
        """The network's vectors. A joint detector adds both mentions' scores to each pair's, and
        any learned one adds its log-odds against a mention to that mention's drop."""
        detector, drop = detector_of(self), can_drop(self)
        doubts: Tensor | float = 0.0
        if isinstance(detector, LearnedDetector) and (detector.joint or drop):
            passage = detector.read(document)
            vectors: PairVectors = pairs(passage, mentions)
            used = vectors.candidates.used
            found = detector.log_probabilities(passage, tuple(mentions[i] for i in used))
            scores = spread(found, used, len(mentions))
            if detector.joint:
                vectors = vectors.with_mention_scores(scores)
            doubts = _log_odds_against(scores if detector.joint else scores.detach())
        else:
            vectors = pairs(document, mentions)
        if drop:
            doubts = _NEVER if Passage.of(document).outputs.get(GIVEN) else doubts
            vectors.drops = self.drop_score(vectors.alone[:, :-1])[:, 0] + doubts
        return vectors


def _log_odds_against(log_probabilities: Tensor) -> Tensor:
    finite = log_probabilities.clamp(max=-1e-6)
    return (-finite.expm1()).log() - finite


def ranking_loss(
    scores: Tensor | PairVectors, gold: Document, mentions: Sequence[Span] | None = None
) -> Tensor:
    """The negative marginal log-likelihood of the right antecedents (Durrett and Klein 2013).

    `scores` is a table like `antecedent_scores()`, or the vectors themselves, which also serve in a
    long text. They are those of `mentions`, by default the gold ones. Where the vectors score drop,
    that is the right choice for a spurious mention.
    """
    entities = entities_of(gold.clusters, gold.mentions if mentions is None else mentions)
    if isinstance(scores, Tensor):
        right = np.tril(entities[:, None] == entities, -1)
        right &= (scores[:, 1:] != -torch.inf).cpu().numpy()  # only candidate pairs have a score
        return _mean(_surprises(scores, right))
    vectors, cells, in_play = scores, scores.candidates.table, scores.candidates.in_play
    (anaphors, antecedents), rows = vectors.ends, slice(in_play.start, in_play.stop)
    right = np.zeros(cells.shape, bool)
    right[cells] = entities[anaphors] == entities[antecedents]
    empty, filled = (
        vectors.alone.new_full(cells.shape, -torch.inf),
        tensor_like(vectors.alone, cells),
    )
    tables = (
        torch.cat([alone[rows, None], empty.masked_scatter(filled, pairs)], dim=1)
        for pairs, alone in vectors.scores_by_head()
    )
    losses = torch.stack([_surprises(table, right) for table in tables]).mean(0)
    if vectors.drops is not None:
        spurious, drops = tensor_like(losses, entities[rows] < 0), vectors.drops[rows]
        losses = torch.where(spurious, softplus(-drops), softplus(drops) + losses)
    return _mean(losses)


def _surprises(table: Tensor, right: Flags) -> Tensor:
    """For each row. Its first column, no antecedent, is right where no other is."""
    wrong = tensor_like(table, np.column_stack([right.any(axis=1), ~right]))
    return table.logsumexp(1) - table.masked_fill(wrong, -torch.inf).logsumexp(1)


def _mean(losses: Tensor) -> Tensor:
    return losses.sum() / max(len(losses), 1)
