"""Mention ranking: each mention takes its best antecedent, or none."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.policy import BatchPolicy
from clustercoref.agents.core.released import last_prepared
from clustercoref.agents.networks.joined_vectors import joined
from clustercoref.agents.networks.linked_vectors import LinkedVectors
from clustercoref.agents.networks.pair_vectors import PairVectors, tensor_like
from clustercoref.agents.policies.baselines import entities_of
from clustercoref.document import Document, Span
from clustercoref.envs import Links, Offers
from clustercoref.errors import check_range


class Ranker(BatchPolicy[PairVectors], nn.Module):
    """What the rankers share. Each has its own way to encode pairs of mentions."""

    trains_in_pieces = True

    def __init__(self, max_candidates: int, pass_bias: float) -> None:
        super().__init__()
        check_range("max_candidates", max_candidates, 1)
        self.max_candidates, self.pass_bias = max_candidates, pass_bias

    @abstractmethod
    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors: ...

    def links_of(self, encoded: PairVectors) -> Links:
        return encoded.links()

    def join(self, encodings: Sequence[PairVectors]) -> PairVectors:
        return joined(encodings)

    def scores(self, encoded: PairVectors, offers: Offers) -> Tensor:
        return self._with_pass(encoded._own(offers)[:, -1], encoded.linked(offers)[..., -1])

    def loss(self, document: Document) -> Tensor:
        mentions, vectors = self.encoded_for_loss(document)
        return ranking_loss(vectors, document, mentions)

    def _with_pass(self, passes: Tensor, merges: Tensor) -> Tensor:
        biased = passes if self.training else passes + self.pass_bias
        return torch.cat([biased[:, None], merges], dim=1)

    def __getattr__(self, name: str) -> Any:
        """A subclass that overrides the released methods finds what `prepare` made in `vectors`."""
        if name == "vectors" and id(self) in last_prepared:
            return last_prepared[id(self)].encoded
        return super().__getattr__(name)


def ranking_loss(
    scores: Tensor | PairVectors, gold: Document, mentions: Sequence[Span] | None = None
) -> Tensor:
    """The negative marginal log-likelihood of the right antecedents (Durrett and Klein 2013).

    `scores` is a table like `antecedent_scores()`, or the vectors themselves, which also serve in a
    long text. They are those of `mentions`, by default the gold ones.
    """
    entities = entities_of(gold.clusters, gold.mentions if mentions is None else mentions)
    if isinstance(scores, LinkedVectors):
        anaphors, antecedents, scores = scores._candidates()
        right = (entities[anaphors, None] == entities[antecedents]) & (antecedents >= 0)
    else:
        scores = scores.antecedent_scores() if isinstance(scores, PairVectors) else scores
        # Only earlier mentions that are in reach have a score.
        right = np.tril(entities[:, None] == entities, -1)
        right &= (scores[:, 1:] != -torch.inf).cpu().numpy()
    wrong = tensor_like(scores, np.column_stack([right.any(axis=1), ~right]))
    losses = scores.logsumexp(1) - scores.masked_fill(wrong, -torch.inf).logsumexp(1)
    return losses.sum() / max(len(losses), 1)
