"""Everything that decides a run, as plain data."""

from dataclasses import asdict, dataclass, field
from math import inf
from typing import Any, Literal

import yaml

from clustercoref.corpora import CORPORA, load_corpus
from clustercoref.document import Document
from clustercoref.errors import InputError, check_range, unknown

Spec = dict[str, Any]  # {"class_path": ..., "init_args": {...}}


@dataclass(frozen=True)
class DataConfig:
    """The corpus.

    Args:
        name: A named corpus. It is ignored where `train` is given.
        fold: The named corpus's fold.
        train: A file or folder of your own to train on.
        dev: Your file or folder on which the best epoch is chosen.
        test: Your test file or folder. Training never reads it.
        singletons: Whether scores keep or drop singletons. By default, as the corpus does.
    """

    name: str | None = "sample"
    fold: int = 0
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    singletons: Literal["keep", "drop"] | None = None

    def source(self, split: str) -> str:
        """The split's file or folder, or the corpus's name."""
        if own := getattr(self, split):
            return str(own)
        if self.train or not self.name:
            raise InputError(f"there is no {split} split; a run gets one from --data.{split}")
        if self.name not in CORPORA:
            raise unknown("corpus", self.name, CORPORA)
        return self.name

    def load(self, split: str) -> list[Document]:
        return load_corpus(self.source(split), split, self.fold)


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
        pretrain_epochs: Epochs of the Supervised learner, before `learner` starts.
        pretrain_learning_rate: The learning rate in those epochs.
        epochs: Epochs of the learner. The best weights are chosen among these.
        learning_rate: The learning rate in those epochs.
        weight_decay: AdamW's weight decay.
        average: Decay per step of the moving average of the weights, which is what gets scored
            and saved. 0 turns it off.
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

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None:
                check_range(name, value, low, high)

    @property
    def mentions(self) -> str:
        return "predicted" if self.detector else "gold"

    def as_yaml(self) -> str:
        return yaml.safe_dump(asdict(self), sort_keys=False)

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
}
