"""How the package compiles a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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

    A kernel checks no index. It may call only kernels and read only constants of its own file,
    because Numba compiles it again only when that file changes.
    """
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return cast(Function, numba.njit(function, **_OPTIONS))
