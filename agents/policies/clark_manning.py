"""The agent of Clark and Manning, "Improving Coreference Resolution by Learning Entity-Level
Distributed Representations" (ACL 2016)."""

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.model import evaluating, reads_syntax
from clustercoref.agents.core.policy import MergeShares
from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pairs import PairNetwork
from clustercoref.agents.networks.pooling import MaxMeanPooling, Pooling
from clustercoref.agents.policies.ranking import Ranker
from clustercoref.document import Document, Span
from clustercoref.envs import CLUSTER_FEATURE_NAMES, Offers, State, batched
from clustercoref.envs.core.agendas import Rules
from clustercoref.errors import InputError, check_range
from clustercoref.features.pairs import Floats

# Adam moves every weight at the same pace, and these must catch up with a pretrained ranker.
_CLUSTER_GAIN = 4


class ClarkManning(Ranker):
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
        drop: Whether it can drop a mention, by that mention's vector and a learned detector's odds.
    """

    reads_mention_scores = True

    def __init__(
        self,
        pairs: PairNetwork | None = None,
        pooling: Pooling | None = None,
        cluster_size: int = 32,
        agenda: str = "left-to-right",
        max_candidates: int = 8,
        links_per_mention: int = 4,
        pass_bias: float = 0.0,
        drop: bool = False,
    ) -> None:
        super().__init__(max_candidates, pass_bias)
        Rules(agenda, max_candidates, links_per_mention, drop)  # checks them
        check_range("cluster_size", cluster_size, 0)
        self.agenda, self.links_per_mention = agenda, links_per_mention
        self.pairs, self.pooling = pairs or PairNetwork(), pooling or MaxMeanPooling()
        size = self.pairs.size
        self.pooling.build(size)
        pooled_size = self._pooled_size = len(self.pooling.pool(torch.zeros(1, size)))
        features = len(CLUSTER_FEATURE_NAMES)
        self.from_clusters = nn.Linear(features, cluster_size) if cluster_size else None
        # Both start by reading the ranker's score, which is the last entry of r_m.
        self.u = nn.Parameter((torch.arange(pooled_size + cluster_size) == size - 1).float())
        self.pass_weights = nn.Parameter((torch.arange(size) == size - 1).float())
        if drop:
            self._add_drop(self.pairs)

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        """r_m of the pairs of mentions."""
        return self._with_detector(self.pairs, document, mentions)

    def cluster_pair_vectors(self, encoded: PairVectors, offers: Offers) -> Tensor:
        """r_c of every merge: [rows, width, len(u)]. Masked ones are arbitrary."""
        pooled = encoded.pooled(offers, self.pooling)  # r_m, over the pairs across the clusters
        if self.from_clusters is None:
            return pooled
        hidden = self.from_clusters(self.pairs.tensor(encoded.cluster_features(offers)))
        return torch.cat([pooled, _CLUSTER_GAIN * hidden.relu()], dim=2)

    def scores(self, encoded: PairVectors, offers: Offers) -> Tensor:
        r_c = self.cluster_pair_vectors(encoded, offers)
        passes = encoded.passing(offers) @ self.pass_weights
        return self._with_drop(self._with_pass(passes, r_c @ self.u), encoded, offers)

    def shares(self, encoded: PairVectors, state: State) -> MergeShares:
        u, pooled, found = self.u.detach(), self._pooled_size, []
        of_clusters = self.cluster_pair_vectors(encoded, state.offers)[0, :, pooled:] @ u[pooled:]
        vectors, counts = encoded.across(clusters := encoded.pooled_mentions(state))
        groups = vectors.split(counts.tolist())
        for mentions, group, rest in zip(clusters, groups, of_clusters, strict=False):
            if (shares := self.pooling.shares(group, u[:pooled])) is None:
                return None
            found.append((shares.view(len(mentions[0]), -1).cpu(), rest.item(), mentions))
        return found

    @batched
    def features(self, state: Offers) -> Floats:
        """For an environment whose `links` is `prepare`: the pass vector, padded, then each r_c.

        Drop's row is the negative of pass's.
        """
        if not all(board.prepared and board.prepared.join == self.join for board in state._boards):
            raise InputError("an agent's features need its own encoding: give links=agent.prepare")
        rows = np.zeros((*state.action_mask.shape, len(self.u)), np.float32)
        if (live := ~state.done).any():
            with evaluating(self):
                offers = (state if reads_syntax(self) else state.without_syntax())[live]
                passing = state.encoded.passing(offers)[:, : len(self.u)].cpu().numpy()
                rows[live, 0, : passing.shape[1]] = passing
                r_c = self.cluster_pair_vectors(state.encoded, offers)
                rows[live, 1 : 1 + state.width] = r_c.cpu().numpy()
            rows[:, 1 + state.width :] = -rows[:, :1]
            rows[~state.action_mask] = 0
        return rows
