"""Playing a policy on documents, and scoring it."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from clustercoref.agents import Policy, resolve
from clustercoref.agents.playing.policy import detector_of
from clustercoref.document import Document
from clustercoref.envs.episode import Detector
from clustercoref.errors import InputError
from clustercoref.experiments.console import progress
from clustercoref.metrics import Score, Scores, score_documents

Mentions = Detector | Literal["gold"] | None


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
) -> Evaluation:
    """Score the policy's greedy play: by default on its detector's mentions, or else gold ones."""
    mentions = detector_for(policy, mentions)
    found = [resolve(policy, document, mentions) for document in progress(documents, "playing")]
    detector = score_documents(documents, found)["mentions"] if mentions else None
    if singletons == "drop":
        found = [d.with_clusters(c for c in d.clusters if len(c) > 1) for d in found]
    return Evaluation(score_documents(documents, found, singletons), found, detector)


def detector_for(policy: Policy, mentions: Mentions) -> Detector | None:
    """None stands for the gold mentions."""
    if not isinstance(mentions, str):
        return mentions or detector_of(policy)
    if mentions != "gold":
        raise InputError(f'mentions must be "gold" or a detector, not {mentions!r}')
    return None
