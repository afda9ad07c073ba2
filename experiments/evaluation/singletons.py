"""Whether scores keep or drop singletons, where the user does not say."""

from collections.abc import Iterable, Sequence

from clustercoref.corpora import CORPORA
from clustercoref.document import Document
from clustercoref.experiments.runs.training_data import TrainingData

# A scheme without singletons still has stray ones: 2 of the 857 clusters of OntoGUM's dev split.
_STRAY_SHARE = 0.05
# Fewer clusters can lack a singleton by chance.
_TELLING_CLUSTERS = 20


def singletons_for(gold: Sequence[Document], trained: TrainingData | None) -> str:
    """On its own data, a run's setting. Else the corpus's, the labels', the run's, or "keep"."""
    own = trained.config.singletons if trained else None
    names = {document.corpus for document in gold}
    if len(names) == 1 and (name := names.pop()):
        is_own = trained and name in (trained.config.name, trained.config.dev, trained.config.test)
        return own if own and is_own else CORPORA[name].singletons
    shown = singletons_in(gold)
    if trained and own and (shown in (None, own) or trained.includes(gold)):
        return own
    return shown or "keep"


def singletons_in(gold: Iterable[Document]) -> str | None:
    """The setting that the labels show, "keep" or "drop". None if they are too few to tell."""
    sizes = [len(cluster) for document in gold for cluster in document.clusters]
    if sizes.count(1) > _STRAY_SHARE * len(sizes):
        return "keep"
    return "drop" if len(sizes) >= _TELLING_CLUSTERS else None
