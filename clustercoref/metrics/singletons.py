"""Whether a scheme labels singletons, as far as its documents show."""

from collections.abc import Iterable

from clustercoref.document import Document

# A scheme without singletons still has stray ones: 2 of the 857 clusters of OntoGUM's dev split.
_STRAY_SHARE = 0.05
# Fewer clusters can lack a singleton by chance.
_TELLING_CLUSTERS = 20


def singletons_in(gold: Iterable[Document]) -> str | None:
    """The setting that the labels show, "keep" or "drop". None if they are too few to tell."""
    sizes = [len(cluster) for document in gold for cluster in document.clusters]
    if sizes.count(1) > _STRAY_SHARE * len(sizes):
        return "keep"
    return "drop" if len(sizes) >= _TELLING_CLUSTERS else None
