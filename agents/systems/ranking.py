"""Mention ranking: each mention takes its best antecedent, or none."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.networks.pair_vectors import PairVectors, pair_index
from clustercoref.agents.playing.policy import Policy, detector_of, shown_to
from clustercoref.document import Document, Span, in_text_order
from clustercoref.envs import Links, State
from clustercoref.envs.episode import find_mentions
from clustercoref.errors import check_range


class Ranker(Policy, nn.Module):
    """What the rankers share. Each has its own way to score all pairs of mentions."""

    def __init__(self, max_candidates: int, pass_bias: float) -> None:
        super().__init__()
        check_range("max_candidates", max_candidates, 1)
        self.max_candidates, self.pass_bias = max_candidates, pass_bias
        self.prepared: tuple[Document, tuple[Span, ...]] | None = None

    @abstractmethod
    def _pair_vectors(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors: ...

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> Links:
        vectors = self._pair_vectors(shown_to(self, document), mentions)
        self.vectors, self.prepared = vectors, (document, mentions)
        self._arrays = vectors.arrays()
        return vectors.links()

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the prepared document, whose tensors may be part of a graph."""
        return {**vars(self), "vectors": None, "prepared": None, "_arrays": None}

    def action_scores(self, state: State) -> Tensor:
        if torch.is_grad_enabled():
            return self.episode_scores([state])[0]
        pairs, alone = self._arrays
        passing = alone[state.links[0].anaphor, -1] + self._bias
        return torch.from_numpy(np.append(passing, pairs[_places([state]), -1]))

    def episode_scores(self, states: Sequence[State]) -> Sequence[Tensor]:
        if not states:
            return []
        merges = self._merge_scores(states).split([len(state.candidates) for state in states])
        passes = (self._pass_scores(states) + self._bias).split(1)
        return [torch.cat(scores) for scores in zip(passes, merges, strict=True)]

    @property
    def _bias(self) -> float:
        return 0 if self.training else self.pass_bias

    def _merge_scores(self, states: Sequence[State]) -> Tensor:
        """[candidates], one state after another."""
        return self.vectors.pairs[:, -1][_places(states)]

    def _pass_scores(self, states: Sequence[State]) -> Tensor:
        """[states]"""
        return self.vectors.alone[[state.links[0].anaphor for state in states], -1]

    def loss(self, document: Document) -> Tensor:
        """On the gold mentions, and on any others that the detector finds."""
        text, mentions = document.without_clusters(), document.mentions
        if detector := detector_of(self):
            mentions = in_text_order({*mentions, *find_mentions(text, detector)})
        return self._loss(self._pair_vectors(shown_to(self, text), mentions), document, mentions)

    def prepared_loss(self, document: Document) -> Tensor:
        """The loss on the mentions just prepared, without running the network again."""
        assert self.prepared
        return self._loss(self.vectors, document, self.prepared[1])

    def _loss(self, vectors: PairVectors, gold: Document, mentions: Sequence[Span]) -> Tensor:
        return ranking_loss(vectors.antecedent_scores(), gold, mentions)


def _places(states: Sequence[State]) -> list[int]:
    return [pair_index(max(i, j), min(i, j)) for state in states for i, j, _ in state.links]


def right_antecedents(gold: Document, mentions: Sequence[Span]) -> Tensor:
    """[mentions, 1 + mentions], like the antecedent scores. A spurious mention has none."""
    entity_of = {span: i for i, cluster in enumerate(gold.clusters) for span in cluster}
    entities = torch.tensor([entity_of.get(span, -1 - i) for i, span in enumerate(mentions)])
    right = (entities[:, None] == entities).tril(-1)
    return torch.cat([~right.any(dim=1, keepdim=True), right], dim=1)


def ranking_loss(scores: Tensor, gold: Document, mentions: Sequence[Span] | None = None) -> Tensor:
    """The negative marginal log-likelihood of the right antecedents (Durrett and Klein 2013).

    The scores are those of `mentions`, by default the gold ones.
    """
    wrong = ~right_antecedents(gold, mentions or gold.mentions).to(scores.device)
    return (scores.logsumexp(1) - scores.masked_fill(wrong, -torch.inf).logsumexp(1)).mean()
