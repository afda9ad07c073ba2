"""What a model was trained on. It travels with the policy, so that a score can take it in."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from clustercoref.agents import BatchPolicy
from clustercoref.agents.core.model import detector_of, has_weights
from clustercoref.document import Document
from clustercoref.errors import InputError
from clustercoref.experiments.config.schema import DataConfig
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.languages import attach_language
from clustercoref.experiments.runs.provenance import checksums


class TrainingData(NamedTuple):
    config: DataConfig
    fingerprints: frozenset[str]  # of the documents that it or its source trained on
    dev_checksum: str

    @classmethod
    def of(cls, run: Run) -> "TrainingData":
        fingerprints = frozenset(run.record["trained_on"])
        return cls(run.config.data, fingerprints, run.record["data"]["dev"]["sha256"])

    def includes(self, documents: Sequence[Document]) -> bool:
        """Whether all are of the run's own splits, as far as its files are still there."""
        own = set(self.fingerprints)
        for split in ("dev", "test"):
            if getattr(self.config, split) in self.config.paths():
                with suppress(InputError):
                    own.update(document.fingerprint for document in self.config.load(split))
        known = all(document.fingerprint in own for document in documents)
        return known or self.dev_checksum in checksums(documents)


def attach_training_data(run: Run, policy: BatchPolicy) -> None:
    """To its detector too, which another policy may borrow."""
    data = TrainingData.of(run)
    attach_language(run, policy)
    for part in (policy, detector_of(policy)):
        if part is not None:
            vars(part)["_training_data"] = data


def training_data_of(part: object) -> TrainingData | None:
    return getattr(part, "_training_data", None)


def trained_on(*parts: object) -> set[str]:
    """The fingerprints of the documents that any of these policies or detectors learned from."""
    learned = filter(None, map(training_data_of, filter(has_weights, parts)))
    return {mark for data in learned for mark in data.fingerprints}
