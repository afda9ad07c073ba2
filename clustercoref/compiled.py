"""How the package compiles a function with Numba."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])
# Without `_nrt` a kernel cannot allocate, and need not count references to its arrays.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": True,
}


def kernel(function: Function) -> Function:
    """Compile it at its first call, and keep the result on disk.

    A kernel checks no index. It may use only the kernels, named tuples and constants of its own
    folder and of `features`, because it is compiled again only when one of those changes.
    """
    compiled = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


class _KernelCache(FunctionCache):
    """Numba's own cache watches only the kernel's file, and raises where it is damaged."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file._source_stamp = _digest_of_source(Path(inspect.getfile(function)).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # the disk is full, or a damaged index could not be replaced
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


@cache
def _digest_of_source(folder: Path) -> bytes:
    this = Path(__file__)
    files = [this, *this.with_name("features").glob("[!.]*.py"), *folder.glob("[!.]*.py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).digest()
