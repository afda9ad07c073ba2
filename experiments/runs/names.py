"""The models that go by a name."""

from pathlib import Path

from clustercoref.experiments.runs.folder import Run
from clustercoref.files import PathLike

BUILT_IN = {
    "random": "RandomPolicy",
    "string-match": "StringMatch",
    "oracle": "Oracle",
    "hobbs": "Hobbs",
}
ENGLISH, MULTILINGUAL = "general", "multilingual"  # where no model is named
BUNDLED = (ENGLISH, "literary", MULTILINGUAL)


def run_of(model: PathLike) -> Run | None:
    """A folder with the name of a built-in or bundled model goes by a path, such as ./general."""
    if model in BUNDLED:
        return Run(Path(__file__).parents[1] / "bundled" / str(model))
    return Run(model) if model not in BUILT_IN and Path(model).expanduser().exists() else None
