"""The agent of Clark and Manning, "Improving Coreference Resolution by Learning Entity-Level
Distributed Representations" (ACL 2016)."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from clustercoref.agents.networks.pair_vectors import Floats, pairs_across
from clustercoref.agents.networks.pairs import PairNetwork
from clustercoref.agents.networks.pooling import MaxMeanPooling, MaxPooling, MeanPooling, Pooling
from clustercoref.agents.playing.policy import reads_syntax
from clustercoref.agents.playing.runner import evaluating
from clustercoref.agents.systems.mention_ranker import MentionRanker
from clustercoref.document import Document, Span
from clustercoref.envs import Links, State
from clustercoref.envs.agendas import AGENDAS
from clustercoref.errors import check_range, unknown
from clustercoref.traits.clusters import CLUSTER_FEATURES

# Adam moves every weight at the same pace, and these must catch up with a pretrained ranker.
_CLUSTER_GAIN = 4
_REDUCTIONS = {MaxPooling: ["max"], MeanPooling: ["mean"], MaxMeanPooling: ["max", "mean"]}


class ClarkManning(MentionRanker):
    """Scores a merge as u^T r_c, where r_c pools r_m over all pairs across the two clusters.

    Pass scores the anaphor's "no antecedent" vector. The ranker inside it is trained by `loss`,
    and orders and prunes the candidates. With max pooling the agent starts as exactly that ranker.

    Args:
        pairs: The network that gives r_m.
        pooling: How r_m is pooled. Max and mean by default.
        cluster_size: How many entries of r_c come from features of the whole clusters; 0 for none.
        agenda: "left-to-right", "easy-first" or "best-first".
        max_candidates: The most merges that a step offers.
        links_per_mention: How many of each mention's links "best-first" draws from.
        pass_bias: Added to pass's score outside training.
    """

    def __init__(
        self,
        pairs: PairNetwork | None = None,
        pooling: Pooling | None = None,
        cluster_size: int = 32,
        agenda: str = "left-to-right",
        max_candidates: int = 8,
        links_per_mention: int = 4,
        pass_bias: float = 0.0,
    ) -> None:
        super().__init__(pairs, max_candidates, pass_bias)
        if agenda not in AGENDAS:
            raise unknown("agenda", agenda, AGENDAS)
        check_range("cluster_size", cluster_size, 0)
        check_range("links_per_mention", links_per_mention, 1)
        self.agenda, self.links_per_mention = agenda, links_per_mention
        size = self.pairs.size
        self.pooling = pooling or MaxMeanPooling()
        self.pooling.build(size)
        pooled_size = self._pooled_size = len(self.pooling.pool(torch.zeros(1, size)))
        self.from_clusters = nn.Linear(CLUSTER_FEATURES, cluster_size) if cluster_size else None
        # Both start by reading the ranker's score, which is the last entry of r_m.
        self.u = nn.Parameter((torch.arange(pooled_size + cluster_size) == size - 1).float())
        self.pass_weights = nn.Parameter((torch.arange(size) == size - 1).float())

    def prepare(self, document: Document, mentions: tuple[Span, ...]) -> Links:
        layer = self.from_clusters.parameters() if self.from_clusters else ()
        self._head = [w.detach().cpu().numpy() for w in (self.u, self.pass_weights, *layer)]
        return super().prepare(document, mentions)

    def action_scores(self, state: State) -> Tensor:
        reductions = _REDUCTIONS.get(type(self.pooling))
        # A subclass may have an r_c of its own.
        if torch.is_grad_enabled() or not reductions or type(self) is not ClarkManning:
            return self.episode_scores([state])[0]
        return torch.from_numpy(self._scores_in_numpy(state, reductions))

    def _scores_in_numpy(self, state: State, reductions: Sequence[str]) -> Floats:
        """The same scores for one step of play, several times faster."""
        (pairs, alone), (u, pass_weights, *layer) = self._arrays, self._head
        places, counts = pairs_across(state.candidates)
        r_m, starts = pairs.take(places, axis=0), counts.cumsum() - counts
        r_c = [
            np.maximum.reduceat(r_m, starts)
            if reduction == "max"
            else np.add.reduceat(r_m, starts) / counts[:, None].astype(np.float32)
            for reduction in reductions
        ]
        if layer:
            r_c.append(_CLUSTER_GAIN * (state.cluster_features @ layer[0].T + layer[1]).clip(0))
        passing = (alone.take([i for i, _, _ in state.links], axis=0) @ pass_weights).mean()
        return np.append(passing + self._bias, np.concatenate(r_c, axis=1) @ u)

    def _merge_scores(self, states: Sequence[State]) -> Tensor:
        return self.merge_vectors(states) @ self.u

    def _pass_scores(self, states: Sequence[State]) -> Tensor:
        return self._pass_vectors(states) @ self.pass_weights

    def merge_vectors(self, states: Sequence[State]) -> Tensor:
        """r_c of every candidate of every state: [candidates, len(u)]."""
        candidates = [candidate for state in states for candidate in state.candidates]
        pooled: Tensor = self.pooling(*self.vectors.across(candidates))
        if self.from_clusters is None:
            return pooled
        features = self.pairs.tensor(np.concatenate([state.cluster_features for state in states]))
        return torch.cat([pooled, _CLUSTER_GAIN * self.from_clusters(features).relu()], dim=1)

    def merge_shares(self, state: State) -> list[tuple[Tensor, float]] | None:
        vectors, counts = self.vectors.across(state.candidates)
        u, pooled = self.u.detach(), self._pooled_size
        of_clusters = self.merge_vectors([state])[:, pooled:] @ u[pooled:]
        groups = vectors.split(counts.tolist())
        found = []
        for (one, _), group, rest in zip(state.candidates, groups, of_clusters, strict=True):
            shares = self.pooling.shares(group, u[:pooled])
            if shares is None:
                return None
            found.append((shares.view(len(one), -1).cpu(), rest.item()))
        return found

    def features(self, state: State) -> NDArray[np.float32]:
        """A row per action, for the environment: the pass vector, padded, then each r_c."""
        rows = np.zeros((1 + len(state.candidates), len(self.u)), dtype=np.float32)
        if state.candidates:
            with evaluating(self):
                if self.prepared != (state.document, state.mentions):
                    self.prepare(state.document, state.mentions)
                state = state if reads_syntax(self) else state.without_syntax()
                passing = self._pass_vectors([state])[0, : len(self.u)]
                rows[0, : len(passing)] = passing.cpu().numpy()
                rows[1:] = self.merge_vectors([state]).cpu().numpy()
        return rows

    def _pass_vectors(self, states: Sequence[State]) -> Tensor:
        """[states, size]. A "best-first" step has several anaphors, and takes their mean."""
        anaphors = self.pairs.tensor(np.array([i for state in states for i, _, _ in state.links]))
        offsets = self.pairs.tensor(np.cumsum([0, *(len(state.links) for state in states[:-1])]))
        return nn.functional.embedding_bag(anaphors, self.vectors.alone, offsets, mode="mean")
