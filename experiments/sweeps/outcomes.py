"""What `sweep` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

State = Literal["to do", "done", "failed", "pruned"]


@dataclass(frozen=True)
class SweptRun:
    name: str
    folder: Path
    state: State
    settings: dict[str, Any] = field(default_factory=dict)  # from the grid and the search
    score: float | None = None  # the best epoch's dev CoNLL F1, from 0 to 1
    cause: str | None = None  # of a failure

    def __str__(self) -> str:
        score = "" if self.score is None else f", dev CoNLL F1 {100 * self.score:.2f}"
        return f"{self.name}: {self.state}{score}" + (f": {self.cause}" if self.cause else "")


@dataclass(frozen=True)
class Sweep:
    folder: Path
    runs: list[SweptRun]
    trials: list[SweptRun]  # of its searches
