"""The agent of Clark and Manning, "Improving Coreference Resolution by Learning Entity-Level
Distributed Representations" (ACL 2016)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.model import evaluating, reads_syntax
from clustercoref.agents.core.released import (
    MergeShares,
    as_offers,
    encoding_on,
    encoding_on_all,
)
from clustercoref.agents.networks.linked_vectors import LinkedVectors
from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pairs import PairNetwork
from clustercoref.agents.networks.pooling import MaxMeanPooling, Pooling
from clustercoref.agents.policies.mention_ranker import MentionRanker
from clustercoref.envs import CLUSTER_FEATURE_NAMES, Offers, State, batched
from clustercoref.envs.core.agendas import Rules
from clustercoref.errors import check_range
from clustercoref.features.pairs import Floats

# Adam moves every weight at the same pace, and these must catch up with a pretrained ranker.
_CLUSTER_GAIN = 4


class ClarkManning(MentionRanker):
    """Scores a merge as u^T r_c, where r_c pools r_m over the pairs across the two clusters.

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
        Rules(agenda, max_candidates, links_per_mention)  # checks them
        check_range("cluster_size", cluster_size, 0)
        self.agenda, self.links_per_mention = agenda, links_per_mention
        size = self.pairs.size
        self.pooling = pooling or MaxMeanPooling()
        self.pooling.build(size)
        pooled_size = self._pooled_size = len(self.pooling.pool(torch.zeros(1, size)))
        features = len(CLUSTER_FEATURE_NAMES)
        self.from_clusters = nn.Linear(features, cluster_size) if cluster_size else None
        # Both start by reading the ranker's score, which is the last entry of r_m.
        self.u = nn.Parameter((torch.arange(pooled_size + cluster_size) == size - 1).float())
        self.pass_weights = nn.Parameter((torch.arange(size) == size - 1).float())

    def scores(self, encoded: PairVectors, offers: Offers) -> Tensor:
        passes = encoded.passing(offers) @ self.pass_weights
        return self._with_pass(passes, self._r_c(encoded, offers) @ self.u)

    def cluster_pair_vectors(self, encoded: PairVectors, offers: Offers) -> Tensor:
        """r_c of every merge: [rows, width, len(u)]. Masked ones are arbitrary."""
        pooled = encoded.pooled(offers, self.pooling)
        if self.from_clusters is None:
            return pooled
        hidden = self.from_clusters(self.pairs.tensor(encoded.cluster_features(offers)))
        return torch.cat([pooled, _CLUSTER_GAIN * hidden.relu()], dim=2)

    def shares(self, encoded: PairVectors, state: State) -> MergeShares:
        clusters = encoded._pooled_clusters(state)
        vectors, counts = encoded.across(clusters)
        u, pooled = self.u.detach(), self._pooled_size
        of_clusters = self._r_c(encoded, state.offers)[0, :, pooled:] @ u[pooled:]
        groups, found = vectors.split(counts.tolist()), []
        for mentions, group, rest in zip(clusters, groups, of_clusters, strict=False):
            shares = self.pooling.shares(group, u[:pooled])
            if shares is None:
                return None
            some = [mentions] if isinstance(encoded, LinkedVectors) else []
            found.append((shares.view(len(mentions[0]), -1).cpu(), rest.item(), *some))
        return found

    @batched
    def features(self, state: Offers) -> Floats:
        """A row per action, for an environment: the pass vector, padded, then each r_c."""
        rows = np.zeros((*state.action_mask.shape, len(self.u)), np.float32)
        if (live := state.counts > 0).any():
            with evaluating(self):
                encoded = encoding_on_all(state._boards, self)
                offers = (state if reads_syntax(self) else state.without_syntax())[live]
                passing = encoded.passing(offers)[:, : len(self.u)].cpu().numpy()
                rows[live, 0, : passing.shape[1]] = passing
                rows[live, 1:] = self._r_c(encoded, offers).cpu().numpy()
            rows[~state.action_mask] = 0
        return rows

    def merge_vectors(self, states: Sequence[State]) -> Tensor:
        """r_c of every candidate of every state: [candidates, len(u)]."""
        parts = []
        for offers in as_offers(states):
            padded = self.cluster_pair_vectors(encoding_on(offers._board(0), self), offers)
            parts.append(padded[self.pairs.tensor(offers.action_mask[:, 1:])])
        return torch.cat(parts)

    def _r_c(self, encoded: PairVectors, offers: Offers) -> Tensor:
        if type(self).merge_vectors is ClarkManning.merge_vectors:
            return self.cluster_pair_vectors(encoded, offers)
        flat = self.merge_vectors(offers.states())  # a subclass's own, in the released form
        offered = self.pairs.tensor(offers.action_mask[:, 1:])
        return flat.new_zeros(*offered.shape, flat.shape[1]).index_put((offered,), flat)
