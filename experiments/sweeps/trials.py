"""What a search keeps beside its trials' run folders. Their scores are in those."""

import json
from pathlib import Path
from typing import Any, TypedDict

from clustercoref.errors import InputError
from clustercoref.files import read_json, write_json

TRIALS_FILE = "search.json"
_FORMAT_VERSION = 1


class Entry(TypedDict):
    settings: dict[str, Any]
    pruned_after: int | None  # this many epochs of the learner


class TrialsFile:
    def __init__(self, folder: Path, space: dict[str, Any]) -> None:
        self._path, self._space = folder / TRIALS_FILE, json.loads(json.dumps(space, default=str))
        self.trials: list[Entry] = self._read() if self._path.exists() else []

    def save(self) -> None:
        stored = {"format_version": _FORMAT_VERSION, "space": self._space, "trials": self.trials}
        write_json(self._path, stored)

    def _read(self) -> list[Entry]:
        match read_json(self._path):
            case {"format_version": 1, "space": dict(space), "trials": list(trials)}:
                if space != self._space:
                    raise InputError(
                        f"{self._path.parent} was searched over other ranges or choices; move it "
                        "away to search afresh, or choose another --out"
                    )
                if all(map(self._is_entry, trials)):
                    return trials
        raise InputError(f"{self._path} is damaged, or from a newer release")

    def _is_entry(self, trial: object) -> bool:
        match trial:
            case {"settings": dict(settings), "pruned_after": int() | None}:
                return bool(settings.keys() == self._space.keys())
        return False
