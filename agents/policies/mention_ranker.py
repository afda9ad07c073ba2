"""The neural mention ranker that the agent is built on."""

from clustercoref.agents.networks.pair_vectors import PairVectors
from clustercoref.agents.networks.pairs import PairNetwork
from clustercoref.agents.policies.ranking import Ranker
from clustercoref.document import Document, Span


class MentionRanker(Ranker):
    """The baseline that sees pairs of mentions, and never clusters.

    Args:
        pairs: The network that scores a pair of mentions.
        max_candidates: The most merges that a step offers.
        pass_bias: Added to pass's score outside training. On new text a trained policy tends to
            merge too readily.
        drop: Whether it can drop a mention, by that mention's vector and a learned detector's odds.
        drop_bias: Added to drop's score outside training. On new text a detector is too sure.
    """

    reads_mention_scores = True

    def __init__(
        self,
        pairs: PairNetwork | None = None,
        max_candidates: int = 8,
        pass_bias: float = 0.0,
        drop: bool = False,
        drop_bias: float = 0.0,
    ) -> None:
        super().__init__(max_candidates, pass_bias, drop_bias)
        self.pairs = pairs or PairNetwork()
        if drop:
            self._add_drop(self.pairs)

    def encode(self, document: Document, mentions: tuple[Span, ...]) -> PairVectors:
        return self._with_detector(self.pairs, document, mentions)
