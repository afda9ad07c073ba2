"""A run folder and the files that it holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from clustercoref.errors import InputError
from clustercoref.experiments.config.classes import build
from clustercoref.experiments.config.schema import Config, Spec
from clustercoref.experiments.config.settings import plain_value, read_yaml
from clustercoref.experiments.faults import in_own_code
from clustercoref.experiments.migrations import migrate_config
from clustercoref.experiments.runs import file_schemas
from clustercoref.experiments.runs.history import Epoch, best_scoring
from clustercoref.files import PathLike, read_json, write_json, write_text

FORMAT_VERSION = 2
_LOCK = ".lock"


class Run:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser()
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.logs = self.folder / "logs"
        self._lock_file = self.folder / _LOCK
        self._record_file = self.folder / "run.json"
        self.config_file = self.folder / "config.yaml"
        self.history_file = self.folder / "history.json"

    def exists(self) -> bool:
        return self._record_file.exists()

    def was_claimed(self) -> bool:
        """Also by a process that was killed before it wrote anything."""
        return self._lock_file.exists()

    def finished(self) -> bool:
        if not (self.exists() and self.history):
            return False
        untrainable = not self.history[-1]["train"] and not self.weights("last").exists()
        planned = self.config.pretrain_epochs + self.config.epochs
        ended = len(self.history) >= planned or "stopped" in self.history[-1]
        return untrainable or (ended and self.weights("best").exists())

    def best(self) -> Epoch:
        """The scoring that chose the best weights."""
        return best_scoring(self.history, self.config.best_among)

    def weights(self, which: str) -> Path:
        return self.folder / f"{which}.safetensors"

    def check_free(self, resume: bool) -> None:
        if self.exists() and not resume:
            raise InputError(f"{self.folder} holds a run; add --resume, or choose another --out")
        if self.folder.exists() and not self.exists():
            names = {path.name for path in self.folder.iterdir() if not path.name.startswith(".")}
            if self.was_claimed():  # a run that was killed as it began may have left this
                names.discard(self.config_file.name)
            if names:
                raise InputError(f"{self.folder} is not empty; choose another --out")

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Keep other processes from training here."""
        with locked(self.folder, "training"):
            self.check_free(resume)
            for leftover in self.folder.glob(".*.partial.*"):
                leftover.unlink()
            yield

    def begin(self, config: Config, record: dict[str, Any]) -> None:
        """`run.json` goes last: a folder that has it has its config too."""
        write_text(self.config_file, config.as_yaml())
        write_json(self._record_file, {"format_version": FORMAT_VERSION, **record})
        if not self.history_file.exists():  # so that weights without one show that it was lost
            self.history = []

    @cached_property
    def record(self) -> dict[str, Any]:
        if not self.exists():
            raise InputError(f"{self.folder} is not a run folder: it has no run.json")
        record = read_json(self._record_file)
        _check_shape(record, {"format_version": int}, self._record_file)
        if not 1 <= (version := record["format_version"]) <= FORMAT_VERSION:
            raise InputError(
                f"{self._record_file} has format version {version!r}, and this clustercoref reads "
                f"versions up to {FORMAT_VERSION}; a newer release may open it"
            )
        _check_shape(record, file_schemas.RECORD, self._record_file)
        _check_shape(record.get("languages", []), [str], self._record_file)
        return dict(record)

    @property
    def config(self) -> Config:
        _ = self.record  # checks the format version
        try:
            values = plain_value(read_yaml(self.config_file))
            if flaw := file_schemas.flaw(values, file_schemas.CONFIG):
                raise InputError(flaw)
            return Config.from_dict(migrate_config(values))
        except (InputError, TypeError) as error:
            raise self._bad_config(error) from None

    def build(self, spec: Spec) -> Any:
        """One of the config's objects. Call `trust.check_classes` first."""
        try:
            return build(spec)
        except TypeError as error:
            if in_own_code(error):
                raise
            raise self._bad_config(error) from None

    def _bad_config(self, error: Exception) -> InputError:
        cause = " ".join(str(error).removeprefix(f"{self.config_file}:").split())
        return InputError(f"{self.config_file} is damaged, or from a newer release: {cause}")

    @property
    def history(self) -> list[dict[str, Any]]:
        """An entry per finished epoch."""
        epochs = read_json(self.history_file) if self.history_file.exists() else []
        _check_shape(epochs, file_schemas.HISTORY, self.history_file)
        return list(epochs)

    @history.setter
    def history(self, epochs: list[dict[str, Any]]) -> None:
        write_json(self.history_file, epochs)


@contextmanager
def locked(folder: Path, doing: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is {doing} in {folder}") from None
    with lock:
        yield


def _check_shape(value: Any, shape: Any, file: Path) -> None:
    if flaw := file_schemas.flaw(value, shape):
        raise InputError(f"{file} is damaged: {flaw}")
