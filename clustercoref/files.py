"""Reading text, writing atomically, and the folders for corpora and caches."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from clustercoref.errors import InputError

PathLike = str | os.PathLike[str]
_RETURNS = re.compile(r"\r+\n?")


def data_folder() -> Path:
    return _folder("CLUSTERCOREF_DATA", default="data")


def cache_folder() -> Path:
    return _folder("CLUSTERCOREF_CACHE", default="cache")


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or user_cache_path("clustercoref") / default).expanduser()


def read_text(path: Path, max_megabytes: int = 1000) -> str:
    try:
        if path.stat().st_size > max_megabytes * 10**6:
            raise InputError(f"{path}: larger than the limit of {max_megabytes} MB; split it")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return with_plain_line_ends(decode(data, path).removeprefix("\ufeff"))


def decode(data: bytes, name: PathLike) -> str:
    """Unlike `read_text`, it keeps line ends and a byte order mark, so that offsets hold."""
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(name, data[: error.start]) from None
    if 0 in data:
        raise _not_utf8(name, data[: data.index(0)], ": it has NUL bytes, as UTF-16 does")
    return text


def _not_utf8(name: PathLike, before: bytes, sign: str = "") -> InputError:
    line = before.count(b"\n") + 1
    return InputError(f"{name}:{line}: not UTF-8 text{sign}; save the file as UTF-8")


def with_plain_line_ends(text: str) -> str:
    r"""`\r\r\n`, which Python's csv module writes on Windows, ends one line too."""
    if "\r" not in text:
        return text
    return _RETURNS.sub(lambda ends: "\n" if "\n" in ends[0] else "\n" * len(ends[0]), text)


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the JSON nests too deeply, or a number is too long") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")
