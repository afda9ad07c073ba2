"""The one cache of what encoders compute. Each file ends with a checksum of the rest."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from torch import Tensor

from clustercoref.errors import warn
from clustercoref.files import cache_folder, replacing

Layers = NDArray[np.float16]  # [layers, tokens, size]
Shape = tuple[int, int, int]
_VERSION = 2  # raise it whenever the same settings come to give other vectors
_WHOLE = 0x2144DF1C  # the CRC-32 of any bytes that end with their own CRC-32


def cache_file(key: object, suffix: str) -> Path:
    digest = hashlib.sha256(json.dumps([_VERSION, key]).encode()).hexdigest()
    return cache_folder() / "encoded" / f"{digest}{suffix}"


def cached_layers(path: Path, shape: Shape, stretches: Iterator[Tensor], store: bool) -> Layers:
    """Mapped from the file. The stretches of tokens are computed only if there is none."""
    if not is_cached(path):
        if not store:
            return uncached_layers(shape, stretches)
        _store(path, partial(_write_layers, shape, stretches))
    return np.asarray(np.load(path, mmap_mode="c"))


def uncached_layers(shape: Shape, stretches: Iterator[Tensor]) -> Layers:
    with TemporaryFile() as nameless:
        start = _write_layers(shape, stretches, nameless)
        return np.asarray(np.memmap(nameless, "<f2", "c", start, shape))


def cached_tensors(path: Path, device: torch.device) -> Any:
    return torch.load(BytesIO(path.read_bytes()[:-4]), device, weights_only=True)


def store_tensors(path: Path, tensors: object) -> None:
    _store(path, partial(torch.save, tensors))


def is_cached(path: Path) -> bool:
    try:
        status = path.stat()
        if _is_whole(path, status.st_ino, status.st_size, status.st_ctime_ns):
            return True
    except FileNotFoundError:
        return False
    warn(f"{path} is damaged; encoding its text again")
    path.unlink(missing_ok=True)
    return False


@lru_cache(maxsize=100_000)
def _is_whole(path: Path, *version: int) -> bool:
    """A file is read through again only when it has changed."""
    with path.open("rb") as file:
        return _checksum(file) == _WHOLE


def _checksum(file: IO[bytes]) -> int:
    file.seek(0)
    total = 0
    while block := file.read(2**18):
        total = zlib.crc32(block, total)
    return total


def _store(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Parallel runs wait for each other here instead of doing the same work.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as unfinished, unfinished.open("w+b") as file:
                write(file)
                file.write(_checksum(file).to_bytes(4, "little"))


@torch.no_grad()
def _write_layers(shape: Shape, stretches: Iterator[Tensor], file: IO[bytes]) -> int:
    """It returns where the numbers start."""
    header = {"descr": "<f2", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    start, done, row = file.tell(), 0, 2 * shape[2]
    for vectors in stretches:
        for layer, rows in enumerate(vectors.half().cpu()):
            file.seek(start + (layer * shape[1] + done) * row)
            file.write(rows.numpy().tobytes())
        done += vectors.shape[1]
    file.flush()
    return start
