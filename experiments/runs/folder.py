"""A run folder: what it holds, and how it is opened without running a stranger's code."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from clustercoref.errors import InputError
from clustercoref.experiments.config.classes import (
    build,
    outside_classes,
    parsed_imports,
    with_defaults,
)
from clustercoref.experiments.config.faults import in_own_code
from clustercoref.experiments.config.schema import Config, Spec
from clustercoref.experiments.config.settings import Setting, is_of_a_run, plain_value, read_yaml
from clustercoref.experiments.runs import shapes
from clustercoref.files import PathLike, cache_folder, read_json, read_text, write_json, write_text

FORMAT_VERSION = 1
_LOCK = ".lock"


class Run:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser()
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.logs = self.folder / "logs"
        self._lock_file = self.folder / _LOCK
        self._record_file = self.folder / "run.json"
        self._config_file = self.folder / "config.yaml"
        self.history_file = self.folder / "history.json"

    def exists(self) -> bool:
        return self._record_file.exists()

    def finished(self) -> bool:
        if not (self.exists() and self.history):
            return False
        untrainable = not self.history[-1]["train"] and not self.weights("last").exists()
        planned = self.config.pretrain_epochs + self.config.epochs
        ended = len(self.history) >= planned or "stopped" in self.history[-1]
        return untrainable or (ended and self.weights("best").exists())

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
        with locked(self.folder, "training"):
            self.check_free(resume)
            for leftover in self.folder.glob(".*.partial.*"):
                leftover.unlink()
            yield

    def begin(self, config: Config, record: dict[str, Any]) -> None:
        """`run.json` goes last: a folder that has it has its config too."""
        write_text(self._config_file, config.as_yaml())
        self._trust()
        write_json(self._record_file, {"format_version": FORMAT_VERSION, **record})
        if not self.history_file.exists():  # so that weights without one show that it was lost
            self.history = []

    @cached_property
    def record(self) -> dict[str, Any]:
        if not self.exists():
            raise InputError(f"{self.folder} is not a run folder: it has no run.json")
        record = read_json(self._record_file)
        _check_shape(record, {"format_version": int}, self._record_file)
        if (version := record["format_version"]) != FORMAT_VERSION:
            raise InputError(
                f"{self._record_file} has format version {version!r}, and this clustercoref reads "
                f"version {FORMAT_VERSION}; a newer release may open it"
            )
        _check_shape(record, shapes.RECORD, self._record_file)
        return dict(record)

    @property
    def config(self) -> Config:
        _ = self.record  # checks the format version
        try:
            values = plain_value(read_yaml(self._config_file))
            if flaw := shapes.flaw(values, shapes.CONFIG):
                raise InputError(flaw)
            return Config.from_dict(with_defaults(values))
        except (InputError, TypeError) as error:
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
        return InputError(f"{self._config_file} is damaged, or from a newer release: {cause}")

    @property
    def history(self) -> list[dict[str, Any]]:
        """An entry per finished epoch."""
        epochs = read_json(self.history_file) if self.history_file.exists() else []
        _check_shape(epochs, shapes.HISTORY, self.history_file)
        return list(epochs)

    @history.setter
    def history(self, epochs: list[dict[str, Any]]) -> None:
        write_json(self.history_file, epochs)

    def check_classes(self, spec: Any, allow: Collection[str]) -> None:
        """Refuse to import classes that the user has named neither in training nor now."""
        self._check_allowed(outside_classes(spec), allow)

    def check_as_config(self, allow: Collection[str]) -> None:
        """The same for `config.yaml` as a file to parse, which imports more than building does."""
        config = self.config
        specs = [config.policy, config.learner, config.detector, config.reward]
        self._check_allowed([*outside_classes(asdict(config)), *parsed_imports(specs)], allow)

    def _check_allowed(self, paths: Iterable[str], allow: Collection[str]) -> None:
        unnamed = [path for path in dict.fromkeys(paths) if path not in allow]
        if unnamed and not self._trust_marker().exists():
            flags = " ".join(f"--allow {path}" for path in unnamed)
            raise InputError(
                f"{self.folder} would run code from outside clustercoref. If you trust it, "
                f"add {flags}"
            )

    def _trust(self) -> None:
        if any(outside_classes(plain_value(read_yaml(self._config_file)))):
            write_text(self._trust_marker(), f"{self.folder.resolve()}\n")

    def _trust_marker(self) -> Path:
        """In the user's own cache, where a downloaded run cannot have put it."""
        identity = f"{self.folder.resolve()}\n{read_text(self._config_file)}"
        return cache_folder() / "trusted" / hashlib.sha256(identity.encode()).hexdigest()


@contextmanager
def locked(folder: Path, doing: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is {doing} in {folder}") from None
    with lock:
        yield


def check_run_configs(settings: Iterable[Setting], allow: Collection[str]) -> None:
    """Where settings come from a run's config, it may import only what is allowed."""
    for file in {setting.file for setting in settings}:
        if file and is_of_a_run(file):
            Run(file.parent).check_as_config(allow)


def _check_shape(value: Any, shape: Any, file: Path) -> None:
    if flaw := shapes.flaw(value, shape):
        raise InputError(f"{file} is damaged: {flaw}")
