"""The agent of Clark and Manning, "Improving Coreference Resolution by Learning Entity-Level
Distributed Representations" (ACL 2016)."""

from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from clustercoref.agents.core.model import evaluating, reads_syntax
from clustercoref.agents.core.policy import MergeShares
from clustercoref.agents.core.shares import PairShares
from clustercoref.agents.networks.entities import EntityNetwork
from clustercoref.agents.networks.pair_vectors import PairVectors, by_offer
from clustercoref.agents.networks.pairs import PairNetwork
from clustercoref.agents.networks.pooling import MaxMeanPooling, Pooling
from clustercoref.agents.networks.readout import read_out
from clustercoref.agents.networks.segments import is_plain, suits_kernels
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
        drop_bias: Added to drop's score outside training. On new text a detector is too sure.
        entity_size: The length of each cluster's learned vector; 0 for none. As many entries of
            r_c then say how well the two clusters' vectors match.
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
        drop_bias: float = 0.0,
        entity_size: int = 0,
    ) -> None:
        super().__init__(max_candidates, pass_bias, drop_bias)
        Rules(agenda, max_candidates, links_per_mention, drop)  # checks them
        check_range("cluster_size", cluster_size, 0)
        check_range("entity_size", entity_size, 0)
        self.agenda, self.links_per_mention = agenda, links_per_mention
        self.pairs, self.pooling = pairs or PairNetwork(), pooling or MaxMeanPooling()
        size = self.pairs.size
        self.pooling.build(size)
        pooled_size = self._pooled_size = len(self.pooling.pool(torch.zeros(1, size)))
        features = len(CLUSTER_FEATURE_NAMES)
        self.from_clusters = nn.Linear(features, cluster_size) if cluster_size else None
        mention_size = self.pairs.mention_size
        self.of_entities = EntityNetwork(mention_size, entity_size) if entity_size else None
        # Both start by reading the ranker's score, which is the last entry of r_m.
        entries = pooled_size + cluster_size + entity_size
        self.u = nn.Parameter((torch.arange(entries) == size - 1).float())
        self.pass_weights = nn.Parameter((torch.arange(size) == size - 1).float())
        if drop:
            self._add_drop(self.pairs)

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        """r_m of the pairs of mentions."""
        return self._with_detector(self.pairs, document, mentions)

    def first_entities(self, encoded: PairVectors) -> Tensor | None:
        if self.of_entities is None:
            return None
        if not hasattr(encoded, "mention_vectors"):
            raise InputError("entity_size needs the PairVectors that a PairNetwork gives")
        return self.of_entities.first(encoded.mention_vectors)

    def merge_entities(self, encoded: PairVectors, left: Tensor, right: Tensor) -> Tensor:
        if self.of_entities is None:
            return cast(Tensor, super().merge_entities(encoded, left, right))
        return self.of_entities.merge(left, right)

    def cluster_pair_vectors(self, encoded: PairVectors, offers: Offers) -> Tensor:
        """r_c of every merge: [rows, width, len(u)]. Masked ones are arbitrary."""
        pooled = encoded.pooled(offers, self.pooling)  # r_m, over the pairs across the clusters
        of_clusters = (_CLUSTER_GAIN * part for part in self._of_clusters(encoded, offers))
        return torch.cat([pooled, *of_clusters], dim=2)

    def scores(self, encoded: PairVectors, offers: Offers) -> Tensor:
        passing = encoded.passing(offers)
        is_own = type(self).cluster_pair_vectors is ClarkManning.cluster_pair_vectors
        if is_own and type(encoded) is PairVectors:
            scores = self._by_parts(passing, encoded, offers)
        else:
            r_c = self.cluster_pair_vectors(encoded, offers)
            scores = self._with_pass(passing @ self.pass_weights, r_c @ self.u)
        return self._with_drop(scores, encoded, offers)

    def _by_parts(self, passing: Tensor, encoded: PairVectors, offers: Offers) -> Tensor:
        """The same scores, without putting r_c together, which would take most of the time."""
        pooled, layer, u = encoded._pooled_merges(offers, self.pooling), self.from_clusters, self.u
        is_play = not torch.is_grad_enabled() and suits_kernels(u)
        if is_play and is_plain(layer, nn.Linear) and layer and not self.of_entities:
            tensors = passing, self.pass_weights, pooled, layer.weight, layer.bias, u
            features, bias = encoded.cluster_features(offers), self.pass_bias * (not self.training)
            return read_out(offers.counts, features, _CLUSTER_GAIN, bias, *tensors)
        others = self._of_clusters(encoded, offers)
        of_pooled, *of_others = u.split([part.shape[-1] for part in (pooled, *others)])
        merges = by_offer((pooled @ of_pooled)[:, None], offers)[..., 0]
        for part, weights in zip(others, of_others, strict=True):
            merges = merges + _CLUSTER_GAIN * (part @ weights)
        return self._with_pass(passing @ self.pass_weights, merges)

    def _of_clusters(self, encoded: PairVectors, offers: Offers) -> list[Tensor]:
        parts = []
        if self.from_clusters:
            features = self.pairs.tensor(encoded.cluster_features(offers))
            parts.append(self.from_clusters(features).relu())
        if self.of_entities:
            parts.append(self.of_entities(*offers.entities))
        return parts

    def shares(self, encoded: PairVectors, state: State) -> MergeShares:
        shares = self._pair_shares(encoded, state.offers)
        return shares and shares.tables()

    def _shares_at_once(self, encoded: PairVectors, offers: Offers) -> PairShares | None:
        is_own = type(self).shares is ClarkManning.shares
        return self._pair_shares(encoded, offers) if is_own else None

    @torch.no_grad()
    def _pair_shares(self, encoded: PairVectors, offers: Offers) -> PairShares | None:
        of_pairs, of_clusters = self.u[: self._pooled_size], self.u[self._pooled_size :]
        rests = self.cluster_pair_vectors(encoded, offers)[..., self._pooled_size :] @ of_clusters
        ours, theirs, counts = encoded._pooled_pairs(offers)
        values = [
            self.pooling._shares_of_many(vectors, own, of_pairs)
            for vectors, own in encoded._by_merges(ours, theirs, counts)
        ]
        if any(part is None for part in values):
            return None
        flat = torch.cat([of_pairs[:0], *cast(list[Tensor], values)])
        of_each, of_whole = (part.cpu().double().numpy() for part in (flat, rests))
        return PairShares(ours, theirs, of_each, counts, of_whole[offers.merge_mask])

    @batched
    def features(self, state: Offers) -> Floats:
        """For an environment whose `links` is `prepare`: the pass vector, padded, then each r_c.

        Drop's row is the negative of pass's.
        """
        if not all(board.prepared and board.prepared.join == self.join for board in state._boards):
            raise InputError("an agent's features need its own encoding: give links=agent.prepare")
        if self.of_entities:
            raise InputError("an environment carries no entity vectors; use entity_size=0")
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
