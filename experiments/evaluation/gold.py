"""The gold that a model can be fairly scored against."""

from collections.abc import Collection, Iterable, Sequence

from clustercoref.agents import BatchPolicy
from clustercoref.agents.core.model import Mentions, detector_for
from clustercoref.document import Document
from clustercoref.errors import InputError, unknown
from clustercoref.experiments.evaluation.singletons import singletons_for
from clustercoref.experiments.runs.provenance import checksums
from clustercoref.experiments.runs.training_data import TrainingData, trained_on, training_data_of

UNLABELLED_SETTINGS = ("skip", "score")


def gold_for(
    policy: BatchPolicy,
    documents: Iterable[Document],
    singletons: str | None,
    mentions: Mentions,
    allow_seen: bool,
    unlabelled: str | None,
) -> tuple[list[Document], str, int]:
    """From `evaluate`'s arguments: the documents, the singleton setting, and how many are seen."""
    trained = training_data_of(policy)
    gold = labelled(list(documents), unlabelled, trained)
    seen = seen_among(gold, trained_on(policy, detector_for(policy, mentions)), allow_seen)
    return gold, singletons or singletons_for(gold, trained), len(seen)


def labelled(
    documents: Sequence[Document], unlabelled: str | None, trained: TrainingData | None
) -> list[Document]:
    """No format tells a text that was never labelled from one with nothing to label.

    A run's own dev split is scored as it was in training, without them.
    """
    if unlabelled not in (None, *UNLABELLED_SETTINGS):
        raise unknown("setting of unlabelled", unlabelled, UNLABELLED_SETTINGS)
    if unlabelled == "score":
        return list(documents)
    if not any(document.clusters for document in documents):
        raise InputError("the documents have no gold clusters to score against")
    bare = [document for document in documents if not document.clusters]
    if bare and not (unlabelled or (trained and trained.dev_checksum in checksums(documents))):
        raise InputError(
            f"{len(bare)} of the {len(documents)} documents have no gold clusters, such as "
            f"{bare[0].id!r}. Add --unlabelled skip if they were never labelled, or --unlabelled "
            "score if they have nothing to label (unlabelled= in Python)"
        )
    return [document for document in documents if document.clusters]


def seen_among(
    documents: Sequence[Document], fingerprints: Collection[str], allow_seen: bool
) -> list[Document]:
    seen = [document for document in documents if document.fingerprint in fingerprints]
    if seen and not allow_seen:
        raise InputError(
            f"the model is trained on {len(seen)} of the {len(documents)} documents, such as "
            f"{seen[0].id!r}, so its score would be too high. Choose other documents, or add "
            "--allow-seen (allow_seen in Python or a config)"
        )
    return seen
