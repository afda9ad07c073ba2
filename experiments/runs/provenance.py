"""What a run records of its origins, so that changed data and seen documents are noticed."""

import hashlib
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Any

from clustercoref.document import Document
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.languages import languages_in
from clustercoref.formats.words_only import words_only

_LIBRARIES = ("clustercoref", "gymnasium", "numpy", "scipy", "torch", "transformers")


def checksum(documents: Sequence[Document]) -> str:
    """Of the documents as read, so the file format and line endings do not matter."""
    digest = hashlib.sha256()
    for d in documents:
        spans = [list(map(tuple, spans)) for spans in (d.sentences, *d.clusters)]
        digest.update(ascii((d.id, d.tokens, spans, d.speakers, d.tags, d.parses)).encode())
        if d.dependencies or d.genre:
            digest.update(ascii((d.dependencies, d.genre)).encode())
        if d.empty_nodes or d.parts:
            parts = [list(map(tuple, parts)) for _, parts in d.parts]
            digest.update(ascii((list(map(tuple, d.empty_nodes)), parts)).encode())
    return digest.hexdigest()


def checksums(documents: Sequence[Document]) -> set[str]:
    """Those that a run may have recorded of them: earlier releases read the words only."""
    return {checksum(documents), checksum(list(map(words_only, documents)))}


def weights_checksum(run: Run) -> str | None:
    """Of the file that a warm start reads, if it is there."""
    if not run.weights("best").is_file():
        return None
    with run.weights("best").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def make_record(
    config: Config,
    corpora: Sequence[Sequence[Document]],
    dev: Sequence[Document],
    source: Run | None,
    seen: Iterable[str] = (),
) -> dict[str, Any]:
    """The first weights know what `source` trained on, and the fingerprints in `seen`."""
    train = [document for corpus in corpora for document in corpus]
    inherited = source.record["trained_on"] if source else []
    return {
        "seed": config.seed,
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "data": {"train": _summary(train), "dev": _summary(dev)},
        **({"corpora": list(map(_summary, corpora))} if len(corpora) > 1 else {}),
        **({"source_sha256": weights_checksum(source)} if source else {}),
        "languages": languages_in(train, config.data.language),
        "trained_on": sorted({*inherited, *seen, *(d.fingerprint for d in train)}),
    }


def _summary(documents: Sequence[Document]) -> dict[str, Any]:
    return {"documents": len(documents), "sha256": checksum(documents)}
