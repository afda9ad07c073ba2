"""Everything that decides a run, as plain data."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from itertools import chain
from math import inf
from typing import Any, Literal

import yaml

from clustercoref.corpora import CORPORA, load_corpus
from clustercoref.document import Document, check_language
from clustercoref.errors import InputError, check_range, unknown

IN_MEMORY = "documents given in Python"  # stands for a split that `train` got as `data`
TO_BE_GIVEN = "???"  # as `start_from`, in a config that is of no use without one
Spec = dict[str, Any]  # {"class_path": ..., "init_args": {...}}


class Inferred(str):
    """A value that the user did not give. It may give way where one that they gave may not."""


yaml.SafeDumper.add_representer(Inferred, yaml.SafeDumper.represent_str)


@dataclass(frozen=True)
class DataConfig:
    """The corpus.

    Args:
        name: A named corpus. It is ignored where `train` is given.
        fold: The named corpus's fold.
        train: A file or folder of your own to train on, or a list of files, folders and named
            corpora. The first named corpus in it gives the dev and test splits by default.
        dev: The file, folder or named corpus on which the best weights are chosen.
        test: The file, folder or named corpus to test on. Training never reads it.
        singletons: Whether scores keep or drop singletons. By default, as a named corpus does.
            Your own files drop them if the model to continue, the corpus or their labels do.
        weights: For each corpus in `train`, how often its documents are drawn in an epoch.
        format: The format of your own files, where their extensions do not say it.
        language: The code of your own files' language, such as fr. By default, the corpus's
            or that of the model to continue, and otherwise it is identified.
    """

    name: str | None = "sample"
    fold: int = 0
    train: tuple[str, ...] | str | None = None
    dev: str | None = None
    test: str | None = None
    singletons: Literal["keep", "drop"] | None = None
    weights: tuple[float, ...] | None = None
    format: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        check_language(self.language)
        for key in ("train", "weights"):  # tuples, so that the whole can be hashed
            if isinstance(value := getattr(self, key), list):
                object.__setattr__(self, key, tuple(value))
        if self.train == () or not all(self.corpora):
            raise InputError("data.train is an empty list, or has an empty item")
        for source, times in Counter(self.corpora).items():
            if times > 1:
                raise InputError(f"data.train has {source} twice; data.weights draws it more often")
        if self.weights is not None and len(self.weights) != len(self.corpora):
            raise InputError(
                f"data.weights needs a number for each corpus of data.train, which has "
                f"{len(self.corpora)}, not {len(self.weights)}"
            )
        for weight in self.weights or ():
            check_range("each of data.weights", weight, 0.001, 1000)

    @property
    def corpora(self) -> tuple[str, ...]:
        """What `train` lists."""
        return self.train if isinstance(self.train, tuple) else (self.train,) if self.train else ()

    def paths(self) -> list[str]:
        """The user's own files and folders, of all splits."""
        sources = (*self.corpora, self.dev, self.test)
        return [source for source in sources if source and source not in (*CORPORA, IN_MEMORY)]

    def sources(self, split: str) -> tuple[str, ...]:
        """The split's files, folders and corpus names. Only `train` can have several."""
        if own := getattr(self, split):
            return self.corpora if split == "train" else (own,)
        if not self.name or (self.train and self.name not in self.corpora):
            raise InputError(f"there is no {split} split; a run gets one from --data.{split}")
        if self.name not in CORPORA:
            raise unknown("corpus", self.name, CORPORA)
        return (self.name,)

    def load_each(self, split: str) -> list[list[Document]]:
        """The documents of each of the split's sources."""
        return [self.read(source, split) for source in self.sources(split)]

    def load(self, split: str) -> list[Document]:
        return list(chain(*self.load_each(split)))

    def fold_of(self, corpus: str) -> int:
        """In a mix, the fold is only for the named corpora that have folds."""
        mixed = self.train or corpus != self.name
        return 0 if mixed and CORPORA[corpus].folds == 1 else self.fold

    def read(self, source: str, split: str) -> list[Document]:
        if source == IN_MEMORY:
            raise InputError(
                f"the run's {split} split was {IN_MEMORY}, which it does not store; name data "
                "to use, or in Python pass what `train` returned"
            )
        if source not in CORPORA:
            return load_corpus(source, format=self.format)
        return load_corpus(source, split, self.fold_of(source))


@dataclass(frozen=True)
class Config:
    """A run.

    Args:
        policy: The class of the policy.
        learner: The class that trains it.
        detector: The class that finds the mentions. Without one they are gold.
        reward: A metric's name, or a Metric class.
        reward_singletons: Whether the reward keeps or drops singletons.
        label: What `compare` calls this system.
        seed: Fixes the first weights, dropout, the order of documents and sampled actions.
        init: A run folder whose pair network this run starts from.
        start_from: A run folder or a bundled model, which this run continues as a whole. Without
            a preset, it also gives the settings that you do not.
        pretrain_epochs: Epochs of the Supervised learner, before `learner` starts.
        pretrain_learning_rate: The learning rate in those epochs.
        epochs: Epochs of the learner.
        learning_rate: The learning rate in those epochs.
        best_among: The best weights are those with the highest dev score: of all that were scored,
            the starting model and pretraining included, or of the learner's alone.
        allow_seen: Lets documents that the model trains on be among the dev documents.
        frozen_epochs: A TunedEncoder stays frozen, and so is cheap, in so many first epochs.
        documents_per_update: How many documents `learner` takes at once. By default, its choice.
        piece_size: A document with more mentions is learned from in pieces of this many. By
            default, one with over 3,000 is cut into pieces of 500.
        gather_below: Documents with fewer tokens are learned from in batches of their own, each
            of about this many tokens. A short text then weighs less than a long one.
        optimiser: A class of torch.optim, or an import path.
        optimiser_arguments: Its arguments, other than the rate.
        schedule: A class of torch.optim.lr_scheduler, or an import path. It scales
            `learning_rate`, and takes a step after each batch of documents.
        schedule_arguments: Its arguments.
        rate_factors: For parts of the policy, such as pairs.encoder, a factor on their rate.
        max_gradient_norm: Longer gradients are cut down to this. 0 turns that off.
        score_every: Dev is also scored within epochs, after every so many updates.
        patience: The run stops once so many dev scores in a row have not beaten its best.
        weight_decay: The optimiser's weight decay.
        average: Decay per step of the moving average of the weights, which is what gets scored
            and saved. 0 turns it off.
        draws: Above 0, the model plays for the reward that it expects, against so many clusterings
            drawn from its own probabilities. At 0 it plays greedily.
        play_for: The name of that reward's metric. By default it is CoNLL F1.
        device: "cpu", "cuda", "cuda:1" and so on.
        threads: CPU threads. The last digits of sums depend on it. By default, torch's choice.
    """

    policy: Spec
    learner: Spec
    detector: Spec | None = None
    reward: str | Spec = "b3"
    reward_singletons: Literal["keep", "drop"] = "keep"
    data: DataConfig = field(default_factory=DataConfig)
    label: str | None = None
    seed: int = 0
    init: str | None = None
    pretrain_epochs: int = 4
    pretrain_learning_rate: float = 0.001
    epochs: int = 6
    learning_rate: float = 0.001
    weight_decay: float = 0.01
    average: float = 0.99
    device: str = "cpu"
    threads: int | None = None
    start_from: str | None = None
    documents_per_update: int | None = None
    optimiser: str = "AdamW"
    optimiser_arguments: dict[str, Any] | None = None
    schedule: str | None = None
    schedule_arguments: dict[str, Any] | None = None
    rate_factors: dict[str, float] | None = None
    max_gradient_norm: float = 1.0
    score_every: int | None = None
    patience: int | None = None
    piece_size: int | None = None
    gather_below: int = 0
    frozen_epochs: int = 0
    best_among: Literal["all", "learner"] = "all"
    allow_seen: bool = False
    draws: int = 0
    play_for: str | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None:
                check_range(name, value, low, high)
        for part, factor in (self.rate_factors or {}).items():
            check_range(f"rate_factors.{part}", factor, 0)
        if self.init and self.start_from:
            raise InputError("give init or start_from, not both")
        if self.schedule_arguments and not self.schedule:
            raise InputError("schedule_arguments have no use without a schedule")
        if self.play_for and not self.draws:
            raise InputError("play_for has no use without draws")

    @property
    def mentions(self) -> str:
        return "predicted" if self.detector else "gold"

    @property
    def source(self) -> str | None:
        """The model that gives the first weights."""
        return self.start_from or self.init

    def as_yaml(self) -> str:
        values = asdict(self)
        values["threads"] = values.pop("threads")  # always last, so that a cut file lacks it
        return yaml.safe_dump(values, sort_keys=False)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Config":
        return cls(**{**values, "data": DataConfig(**values["data"])})


_RANGES = {
    "seed": (0, 2**32 - 1),
    "pretrain_epochs": (0, inf),
    "pretrain_learning_rate": (0, inf),
    "epochs": (1, inf),
    "learning_rate": (0, inf),
    "weight_decay": (0, inf),
    "average": (0, 1),
    "threads": (1, 1024),
    "documents_per_update": (1, 1024),
    "max_gradient_norm": (0, inf),
    "score_every": (1, inf),
    "patience": (1, inf),
    "piece_size": (2, inf),
    "frozen_epochs": (0, inf),
    "gather_below": (0, inf),
    "draws": (0, 1024),
}
