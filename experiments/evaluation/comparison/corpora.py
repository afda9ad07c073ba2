"""The documents that each run is scored on, and their true name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from clustercoref.corpora import CORPORA, Data, load_corpus
from clustercoref.document import Document
from clustercoref.errors import InputError, located, warn
from clustercoref.experiments.evaluation.challenges import PROTOCOLS
from clustercoref.experiments.evaluation.comparison.loading import Given, own_documents
from clustercoref.experiments.evaluation.gold import labelled, seen_among
from clustercoref.experiments.evaluation.singletons import singletons_for
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.provenance import checksum
from clustercoref.experiments.runs.training_data import TrainingData
from clustercoref.formats.text import check_lengths


class Fold(NamedTuple):
    """Runs with the same fold are paired. Checksums cover the gold mentions too."""

    trained_on: str  # empty where systems may differ in what they were trained on
    scored_on: str


class Part(NamedTuple):
    """One run's share of a comparison."""

    fold: Fold
    replicate: int  # what tells the run from its system's others in that fold
    documents: list[Document]


class ScoredCorpus(NamedTuple):
    title: str
    singletons: str
    parts: dict[Run, Part]

    @property
    def size(self) -> int:
        return sum({part.fold: len(part.documents) for part in self.parts.values()}.values())

    def with_labels(self, unlabelled: str | None) -> "ScoredCorpus":
        parts = {}
        for run, part in self.parts.items():
            with located(self.title):
                check_lengths(part.documents)
                gold = labelled(part.documents, unlabelled, TrainingData.of(run))
                parts[run] = part._replace(documents=gold)
        return self._replace(parts=parts)

    def count_seen(self, runs: Iterable[Run], allow_seen: bool) -> int:
        """The documents that one of these runs was both trained and scored on."""
        seen: set[tuple[Fold, str]] = set()
        for run in (run for run in runs if run.weights("best").exists()):  # a rule learns nothing
            fold, _, documents = self.parts[run]
            with located(f"{run.folder} on {self.title}"):
                own = seen_among(documents, TrainingData.of(run).fingerprints, allow_seen)
            seen.update((fold, document.id) for document in own)
        return len(seen)


def own_split(runs: Mapping[Run, Given], split: str, singletons: str | None) -> ScoredCorpus:
    """Each run on the split of its own data."""
    the_same("corpora", {run: run.config.data.name or "own files" for run in runs})
    settings = {run: singletons or run.config.data.singletons or "keep" for run in runs}
    setting = the_same("singleton settings", settings, "; --singletons chooses one for all")
    loaded: dict[str, list[Document]] = {}
    parts, changed = {}, ""
    for run, given in runs.items():
        if (data := repr((run.config.data, run.record["data"]))) not in loaded:
            loaded[data] = own_documents(run, given, split)
        fold = Fold(recorded(run, "train"), checksum(loaded[data]))
        parts[run] = Part(fold, run.config.seed, loaded[data])
        if split == "dev" and fold.scored_on != recorded(run, "dev"):
            warn(f"the dev data of {run.folder} has changed since it was trained")
            changed = ", changed since training"
    sources = [(s, run.config.data.fold) for run in runs for s in run.config.data.sources(split)]
    return ScoredCorpus(_title(sources, split) + changed, setting, parts)


def other_corpus(
    runs: Iterable[Run],
    name: str,
    data: Data,
    split: str,
    singletons: str | None,
    format: str | None,
) -> ScoredCorpus:
    """Every run on a named corpus, at the run's fold if it has folds, or on given documents."""
    named = data if isinstance(data, str) and data in CORPORA else None
    if name in CORPORA and name != named:
        raise InputError(f"{name} is a named corpus; give other documents another name")
    if named in PROTOCOLS:
        raise InputError(f"{named} has measures of its own, which `evaluate` gives")
    folded = named is not None and CORPORA[named].folds > 1
    numbers = {run: run.config.data.fold if folded else 0 for run in runs}
    format = None if named else format
    loaded = {
        number: load_corpus(data, split, number, format=format) for number in set(numbers.values())
    }
    folds = {number: Fold("", checksum(documents)) for number, documents in loaded.items()}
    parts, settings = {}, {}
    for run, number in numbers.items():
        own = run.config.data
        # Runs of several folds that meet on the same documents count as so many more seeds.
        replicate = run.config.seed + 2**32 * (own.fold - number)
        parts[run] = Part(folds[number], replicate, loaded[number])
        settings[run] = singletons or singletons_for(loaded[number], TrainingData.of(run))
    setting = the_same("singleton settings", settings, "; --singletons chooses one for all")
    title = _title([(name, number) for number in loaded], split) if name == named else name
    return ScoredCorpus(title, setting, parts)


def recorded(run: Run, split: str) -> str:
    """The checksum that a split had when the run was trained."""
    return str(run.record["data"][split]["sha256"])


def the_same(what: str, values: Mapping[Run, str], advice: str = "") -> str:
    by_value = {value: run.folder for run, value in values.items()}
    if len(by_value) > 1:
        examples = ", ".join(f"{folder} has {value}" for value, folder in by_value.items())
        raise InputError(f"cannot pair runs with different {what}: {examples}{advice}")
    return next(iter(by_value))


def _title(sources: Sequence[tuple[str, int]], split: str) -> str:
    def named(source: str) -> str:
        folds = sorted({fold for other, fold in sources if other == source})
        folds = folds if CORPORA[source].folds > 1 else [0]
        return f"{source} {split}, fold {', '.join(map(str, folds))}"

    distinct = sorted({source for source, _ in sources})
    return " and ".join(named(source) if source in CORPORA else source for source in distinct)
