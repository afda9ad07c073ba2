"""Playing a policy on documents, and scoring it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from clustercoref.agents import BatchPolicy
from clustercoref.agents.core.decoding import resolve_all
from clustercoref.agents.core.model import Mentions, detector_for
from clustercoref.document import Document
from clustercoref.experiments.evaluation.gold import gold_for
from clustercoref.formats.text import check_lengths
from clustercoref.metrics import Score, Scores, score_documents
from clustercoref.terminal import progress


class Evaluation(NamedTuple):
    scores: Scores
    documents: list[Document]  # with the policy's clusters
    detector: Score | None = None  # of all that it found, before any of it is dropped
    seen: int = 0  # of the documents, how many the policy or its detector was trained on
    actions: Mapping[int, int] = {}  # how often greedy play took each

    def as_dict(self) -> dict[str, Any]:
        detector = {"detector": self.detector._asdict()} if self.detector else {}
        return self.scores.as_dict() | detector | {"seen": self.seen}


def evaluate(
    policy: BatchPolicy,
    documents: Sequence[Document],
    singletons: str | None = None,
    mentions: Mentions = None,
    beam: int = 1,
    *,
    allow_seen: bool = False,
    unlabelled: str | None = None,
) -> Evaluation:
    """Score the policy's play: by default on its detector's mentions, or else gold ones.

    Args:
        singletons: "keep" or "drop". By default, as the corpus, the labels or the model does.
        beam: Play is greedy, unless a beam above 1 searches for the likeliest episode.
        allow_seen: Score documents that the model was trained on, which are otherwise refused.
        unlabelled: Documents without clusters are refused, unless this is "skip" or "score".
    """
    check_lengths(documents)
    gold, singletons, seen = gold_for(
        policy, documents, singletons, mentions, allow_seen, unlabelled
    )
    found, played, actions = resolve_all(policy, progress(gold, "playing"), mentions, beam)
    detector = None
    if detector_for(policy, mentions):
        apart = [d.with_clusters([m] for m in own) for d, own in zip(found, played, strict=True)]
        detector = score_documents(gold, apart, "keep")["mentions"]
    if singletons == "drop":
        found = [d.with_clusters(c for c in d.clusters if len(c) > 1) for d in found]
    return Evaluation(score_documents(gold, found, singletons), found, detector, seen, actions)
