"""The mention-pair model: Soon, Ng and Lim (Computational Linguistics 27, 2001), with the
transitive closure of McCarthy and Lehnert (IJCAI 1995)."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor, nn

from clustercoref.agents.core.encoding import encode_document
from clustercoref.agents.core.oracle import entities_of
from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pairs import PairNetwork
from clustercoref.agents.policies.ranking import Ranker
from clustercoref.document import Document, Span
from clustercoref.envs import Links
from clustercoref.errors import check_range
from clustercoref.metrics.scores import Counts, Scores, count

_LOGITS = np.arange(8, -2.25, -0.25)  # the thresholds that `tune` tries, strictest first


class MentionPair(Ranker):
    """Classifies each pair of mentions alone, and joins every pair above a threshold.

    It plays "best-first", and takes the best merge on offer while that is above the threshold.

    Args:
        pairs: The network that scores a pair of mentions.
        threshold: The least probability of a link. By default, training chooses it on dev.
        max_candidates: The most merges that a step shows.
    """

    agenda = "best-first"
    links_per_mention = 10**9  # `links_of` has already left out those that cannot matter
    logit: Tensor

    def __init__(
        self,
        pairs: PairNetwork | None = None,
        threshold: float | None = None,
        max_candidates: int = 4,
    ) -> None:
        super().__init__(max_candidates, pass_bias=0)
        self.pairs, self._fixed = pairs or PairNetwork(), threshold is not None
        if threshold is not None:
            check_range("threshold", threshold, 0.001, 0.999)
        self.register_buffer("logit", torch.tensor(threshold or 0.5).logit())

    @property
    def threshold(self) -> float:
        return self.logit.sigmoid().item()

    def links_of(self, encoded: PairVectors) -> Links:
        """The links above the threshold and, to show what was refused, each mention's best."""
        links = encoded.links()
        kept = (links.scores > 0) | (np.diff(links.anaphors, prepend=-1) > 0)
        return Links(links.anaphors[kept], links.antecedents[kept], links.scores[kept])

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        """The threshold stands where a ranker has its "no antecedent" score."""
        vectors: PairVectors = self.pairs(document, mentions)
        return vectors.changed(lambda pairs, *_: pairs[:, -1:], self.logit.expand(len(mentions), 1))

    def loss(self, document: Document) -> Tensor:
        """Cross-entropy over the pairs."""
        mentions, vectors = self.encoded_for_loss(document)
        logits = vectors.pairs[:, 0]
        ours, theirs = entities_of(document.clusters, mentions)[vectors.ends]
        corefer = logits.new_tensor(ours == theirs)
        total = nn.functional.binary_cross_entropy_with_logits(logits, corefer, reduction="sum")
        return total / max(len(logits), 1)

    def tune(self, dev: Sequence[Document], singletons: str) -> None:
        """Take the threshold with the best CoNLL F1 on these documents."""
        if not self._fixed:
            by_threshold = zip(*(self._counts(gold, singletons) for gold in dev), strict=True)
            scores = [Scores.of(counts, singletons).conll for counts in by_threshold]
            self.logit.fill_(_LOGITS[np.argmax(scores)])

    def _counts(self, gold: Document, singletons: str) -> list[Counts]:
        *_, board, vectors = encode_document(self, gold)
        mentions, logits = board.mentions, vectors.pairs[:, 0].detach().cpu().numpy()
        ends = vectors.ends.T
        closure, counts, above = DisjointSet(mentions), [], np.inf
        for logit in _LOGITS:
            for i, j in ends[(logit < logits) & (logits <= above)].tolist():
                closure.merge(mentions[i], mentions[j])
            counts.append(count(gold.clusters, list(map(tuple, closure.subsets())), singletons))
            above = logit
        return counts
