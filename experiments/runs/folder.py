"""A run folder: what it holds, and how it is opened without running a stranger's code."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from clustercoref.errors import InputError
from clustercoref.experiments.config.classes import build, outside_classes, with_defaults
from clustercoref.experiments.config.faults import in_own_code
from clustercoref.experiments.config.schema import Config, Spec
from clustercoref.experiments.config.settings import plain_value, read_yaml
from clustercoref.files import PathLike, cache_folder, read_json, read_text, write_json, write_text
from clustercoref.metrics.definitions import TITLES

FORMAT_VERSION = 1
_RECORD_KEYS = {"versions": dict, "data": dict, "trained_on": list}
_EPOCH_KEYS = {"epoch", "stage", "train", "dev"}


class Run:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser()
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.logs = self.folder / "logs"
        self._lock_file = self.folder / ".lock"
        self._record_file = self.folder / "run.json"
        self._config_file = self.folder / "config.yaml"
        self._history_file = self.folder / "history.json"

    def exists(self) -> bool:
        return self._record_file.exists()

    def finished(self) -> bool:
        if not (self.exists() and self.history):
            return False
        untrainable = not self.history[-1]["train"] and not self.weights("last").exists()
        return untrainable or len(self.history) >= self.config.pretrain_epochs + self.config.epochs

    def weights(self, which: str) -> Path:
        return self.folder / f"{which}.safetensors"

    def check_free(self, resume: bool) -> None:
        if self.exists() and not resume:
            raise InputError(f"{self.folder} holds a run; add --resume, or choose another --out")
        if self.folder.exists() and not self.exists():
            names = {path.name for path in self.folder.iterdir() if not path.name.startswith(".")}
            if self._lock_file.exists():  # a run that was killed as it began may have left this
                names.discard(self._config_file.name)
            if names:
                raise InputError(f"{self.folder} is not empty; choose another --out")

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Keep other processes from training here."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._lock_file).acquire(blocking=False)
        except Timeout:
            raise InputError(f"another process is training in {self.folder}") from None
        with lock:
            self.check_free(resume)
            for leftover in self.folder.glob(".*.partial.*"):
                leftover.unlink()
            yield

    def begin(self, config: Config, record: dict[str, Any]) -> None:
        """`run.json` goes last: a folder that has it has its config too."""
        write_text(self._config_file, config.as_yaml())
        self.trust()
        write_json(self._record_file, {"format_version": FORMAT_VERSION, **record})

    @cached_property
    def record(self) -> dict[str, Any]:
        if not self.exists():
            raise InputError(f"{self.folder} is not a run folder: it has no run.json")
        record = read_json(self._record_file)
        version = record.get("format_version") if isinstance(record, dict) else None
        if version != FORMAT_VERSION:
            raise InputError(
                f"{self._record_file} has format version {version!r}, and this clustercoref reads "
                f"version {FORMAT_VERSION}; a newer release may open it"
            )
        for key, kind in _RECORD_KEYS.items():
            if not isinstance(record.get(key), kind):
                raise InputError(f"{self._record_file} is damaged: it lacks {key!r}")
        return dict(record)

    @property
    def config(self) -> Config:
        _ = self.record  # checks the format version
        try:
            return Config.from_dict(with_defaults(plain_value(read_yaml(self._config_file))))
        except (InputError, TypeError, KeyError) as error:
            raise self._bad_config(error) from None

    def build(self, spec: Spec) -> Any:
        """One of the config's objects. Call `check_classes` first."""
        try:
            return build(spec)
        except TypeError as error:
            if in_own_code(error):
                raise
            raise self._bad_config(error) from None

    def _bad_config(self, error: Exception) -> InputError:
        cause = " ".join(str(error).removeprefix(f"{self._config_file}:").split())
        cause = f"it lacks {cause}" if isinstance(error, KeyError) else cause
        return InputError(f"{self._config_file} is damaged, or from a newer release: {cause}")

    @property
    def history(self) -> list[dict[str, Any]]:
        """An entry per finished epoch."""
        epochs = read_json(self._history_file) if self._history_file.exists() else []
        if not isinstance(epochs, list) or not all(map(_is_epoch, epochs)):
            raise InputError(f"{self._history_file} is damaged: it is not a list of epochs")
        return epochs

    @history.setter
    def history(self, epochs: list[dict[str, Any]]) -> None:
        write_json(self._history_file, epochs)

    def check_classes(self, spec: Any, allow: Collection[str]) -> None:
        """Refuse to import classes that the user has named neither in training nor now."""
        unnamed = [path for path in outside_classes(spec) if path not in allow]
        if unnamed and not self._trust_marker().exists():
            flags = " ".join(f"--allow {path}" for path in unnamed)
            raise InputError(
                f"{self.folder} would run code from outside clustercoref. If you trust it, "
                f"add {flags}"
            )

    def trust(self) -> None:
        if any(outside_classes(plain_value(read_yaml(self._config_file)))):
            write_text(self._trust_marker(), f"{self.folder.resolve()}\n")

    def _trust_marker(self) -> Path:
        """In the user's own cache, where a downloaded run cannot have put it."""
        identity = f"{self.folder.resolve()}\n{read_text(self._config_file)}"
        return cache_folder() / "trusted" / hashlib.sha256(identity.encode()).hexdigest()


def _is_epoch(entry: Any) -> bool:
    whole = isinstance(entry, dict) and entry.keys() >= _EPOCH_KEYS
    return whole and isinstance(entry["dev"], dict) and entry["dev"].keys() >= TITLES.keys()


def best_epoch(history: list[dict[str, Any]]) -> dict[str, Any]:
    """The first with the highest dev CoNLL F1, among the learner's epochs if there are any."""
    return max(history, key=lambda epoch: (epoch["stage"] == "train", epoch["dev"]["conll"]))


def dev_f1(epoch: dict[str, Any], metric: str) -> float:
    return float(epoch["dev"][metric] if metric == "conll" else epoch["dev"][metric]["f1"])
