"""Whether scores keep or drop singletons, where the user does not say."""

from collections.abc import Sequence

from clustercoref.corpora import CORPORA
from clustercoref.document import Document
from clustercoref.experiments.evaluation.training_data import TrainingData
from clustercoref.metrics.singletons import singletons_in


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
