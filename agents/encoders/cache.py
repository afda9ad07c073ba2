"""An encoder's output on disk, mapped from its file so that a book need not fit in memory."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from tokenize import TokenError
from typing import IO

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.errors import warn
from clustercoref.files import cache_folder, replacing

Layers = NDArray[np.float16]  # [layers, tokens, size]
Shape = tuple[int, int, int]


def cache_file(key: object, suffix: str) -> Path:
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    return cache_folder() / "encoded" / f"{digest}{suffix}"


def warn_of_damage(path: Path) -> None:
    warn(f"{path} is damaged; encoding its text again")


def stored(path: Path, shape: Shape, stretches: Iterator[Tensor]) -> Layers:
    """The stretches of tokens are computed only if the file lacks them."""
    if path.exists():
        with suppress(ValueError, EOFError, TokenError):  # the last is from a broken header
            if (layers := np.asarray(np.load(path, mmap_mode="c"))).shape == shape:
                return layers
        warn_of_damage(path)
        path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Parallel runs wait for each other here instead of doing the same work.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as unfinished, unfinished.open("w+b") as file:
                _write(file, shape, stretches)
    return np.asarray(np.load(path, mmap_mode="c"))


def unstored(shape: Shape, stretches: Iterator[Tensor]) -> Layers:
    with TemporaryFile() as nameless:
        return _write(nameless, shape, stretches)


@torch.no_grad()
def _write(file: IO[bytes], shape: Shape, stretches: Iterator[Tensor]) -> Layers:
    header = {"descr": "<f2", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    start, done, row = file.tell(), 0, 2 * shape[2]
    for vectors in stretches:
        for layer, rows in enumerate(vectors.half().cpu()):
            file.seek(start + (layer * shape[1] + done) * row)
            file.write(rows.numpy().tobytes())
        done += vectors.shape[1]
    file.flush()
    return np.asarray(np.memmap(file, "<f2", "c", start, shape))
