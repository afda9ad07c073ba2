"""Finds `envs`, `agents` and `experiments` in a checkout, where they lie beside this folder."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_PACKAGE = Path(__file__).parent
_BESIDE = ("clustercoref.envs", "clustercoref.agents", "clustercoref.experiments")


class _Finder:
    """Adding the root to `__path__` would also pass off a script in `runs/` as this package's."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(_PACKAGE.parent)]) if name in _BESIDE else None


def find_folders_beside() -> None:
    if not (_PACKAGE / "envs" / "__init__.py").exists():  # the wheel has them inside
        sys.meta_path.insert(0, _Finder())
