"""Playing a policy on documents, and scoring it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from clustercoref.agents import Policy
from clustercoref.agents.core.model import Mentions, detector_for
from clustercoref.agents.core.runner import resolve_all
from clustercoref.document import Document
from clustercoref.formats.text import check_lengths
from clustercoref.metrics import Score, Scores, score_documents
from clustercoref.terminal import progress


class Evaluation(NamedTuple):
    scores: Scores
    documents: list[Document]  # with the policy's clusters
    detector: Score | None = None  # of all that it found, before any singleton is dropped

    def as_dict(self) -> dict[str, Any]:
        return self.scores.as_dict() | (
            {"detector": self.detector._asdict()} if self.detector else {}
        )


def evaluate(
    policy: Policy,
    documents: Sequence[Document],
    singletons: str = "keep",
    mentions: Mentions = None,
    beam: int = 1,
) -> Evaluation:
    """Score the policy's play: by default on its detector's mentions, or else gold ones.

    Play is greedy, unless a `beam` above 1 searches for the episode that it finds likeliest.
    """
    check_lengths(documents)
    found = resolve_all(policy, progress(documents, "playing"), mentions, beam)
    detects = detector_for(policy, mentions)
    detector = score_documents(documents, found)["mentions"] if detects else None
    if singletons == "drop":
        found = [d.with_clusters(c for c in d.clusters if len(c) > 1) for d in found]
    return Evaluation(score_documents(documents, found, singletons), found, detector)
