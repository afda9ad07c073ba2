"""The settings of one run of a sweep, and the check that each of them reaches it."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from clustercoref.errors import InputError
from clustercoref.experiments.config.parsing import resolve_config
from clustercoref.experiments.config.schema import Config
from clustercoref.experiments.config.settings import Setting, flatten, with_base
from clustercoref.experiments.runs.folder import Run
from clustercoref.experiments.runs.names import run_of
from clustercoref.experiments.sweeps.jobs import Job

REPEATS = ("seed", "data.fold")  # the keys that give more runs of the same system
_NULLS = ("none", "null", "~", "")


@dataclass(frozen=True)
class Recipe:
    """Each layer of settings goes over the ones before it."""

    path: Path
    shared: Sequence[Setting]
    variant: str
    own: Sequence[Setting]
    point: Sequence[Setting]  # of the grid
    flags: Sequence[Setting]
    allow: Collection[str]  # the classes that a stranger's run may name, as a base
    format_1: bool = False  # whether the sweep was started in that format
    searched: Sequence[Setting] = ()
    resumed: Run | None = None

    def name(self, *middle: str) -> str:
        """Of its folder."""
        return _folder_name([self.variant, *middle, *map(_shown, self.point)])

    @property
    def system(self) -> str:
        """Its name, without the seed and the fold."""
        return replace(self, point=[s for s in self.point if s.key not in REPEATS]).name()

    @cached_property
    def config(self) -> Config:
        """Only the shared settings may give way to another: the rest say what the run is."""
        for setting, why in self._lost(len(self.shared), len(self._layers)):
            raise InputError(f"{_described(setting)} {why} in the run {self.name()}")
        return replace(self._resolved, threads=self._resolved.threads or 1)

    def job(self, name: str, sweep: Path) -> Job:
        """A run that continues a model may outlive it, and then has what it inherited itself."""
        outlives = self.config.start_from and not run_of(self.config.start_from)
        recipe = replace(self, resumed=Run(sweep / name)) if outlives else self
        settings = {key: value for key, value, _ in (*self.point, *self.searched)}
        return Job(name, recipe.config, sweep, self.allow, self.system, settings)

    def uses_shared(self, index: int) -> bool:
        return not any(self._lost(index, index + 1))

    @cached_property
    def _layers(self) -> list[Setting]:
        label = [Setting("label", self.variant)] if self.variant else []
        # A variant's name is only the default of its label.
        named = [*self.own, *self.point, *self.flags]
        label = [] if any(setting.key == "label" for setting in named) else label
        return [*self.shared, *label, *self.own, *self.point, *self.searched, *self.flags]

    @cached_property
    def _settings(self) -> list[Setting]:
        in_file = self._layers[: len(self._layers) - len(self.flags)]
        return [*with_base(in_file, self.path), *self.flags]

    @cached_property
    def _resolved(self) -> Config:
        return self._resolve(self._settings)

    def _resolve(self, settings: Sequence[Setting]) -> Config:
        return resolve_config(settings, self.allow, self.resumed, self.format_1)

    def _lost(self, start: int, stop: int) -> Iterator[tuple[Setting, str]]:
        """Those of these layers' settings that the config does not have, each with the reason."""
        values = flatten(asdict(self._resolved))
        for index, setting in enumerate(self._layers[start:stop], start):
            key = setting.key
            rivals = [other for other in self._layers[index + 1 :] if _within(key, other.key)]
            kept = any(_within(k, key) and value is not None for k, value in values.items())
            if key == "data.name":  # data.train can put another name in its place
                kept = values[key] == setting.value
            if rivals and (key == "base" or not self._holds(setting)):
                yield setting, f"is overridden by {_described(rivals[-1])}"
            elif not kept and key != "base" and str(setting.value).lower() not in _NULLS:
                yield setting, "has no use"

    def _holds(self, setting: Setting) -> bool:
        """Whether giving it once more, last, changes nothing."""
        try:
            return self._resolve([*self._settings, setting]) == self._resolved
        except InputError:
            return False


def _within(key: str, outer: str) -> bool:
    return f"{key}.".startswith(f"{outer}.")


def _shown(setting: Setting) -> str:
    return f"{setting.key}={setting.value}"


def _described(setting: Setting) -> str:
    return f"{_shown(setting)} ({setting.place})" if setting.place else f"--{_shown(setting)}"


def _folder_name(parts: list[str]) -> str:
    """Never a path. A name that had to change gets a hash, which keeps it apart from others."""
    name = "_".join(filter(None, parts)) or "run"
    safe = re.sub(r"[^\w.=+-]|^[.-]", "_", name, flags=re.ASCII)[:100]
    if safe == name != "jobs":
        return name
    return f"{safe}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
