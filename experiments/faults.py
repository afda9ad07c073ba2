"""Telling a bug in the user's own file, or a lack of memory, from a bug in this package."""

import errno
import re
import sysconfig
import traceback
from pathlib import Path
from types import FrameType

# torch has no class for this on a CPU, and its words differ by device and system.
_NO_MEMORY = re.compile("out of memory|can't allocate memory|not enough memory|bad_alloc")


def is_out_of_memory(error: BaseException) -> bool:
    """Also where it caused this error, which would then blame a sound file or setting."""
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, RuntimeError) and bool(_NO_MEMORY.search(str(error))))
        or (error.__context__ is not None and is_out_of_memory(error.__context__))
    )


def in_own_code(error: Exception) -> str | None:
    """The last line of the user's code that the error passed through, and its cause."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if _is_own(frame):
            return f"{frame.f_code.co_filename}:{line}: {type(error).__name__}: {error}"
    return None


def _is_own(frame: FrameType) -> bool:
    path = Path(frame.f_code.co_filename)
    return (
        path.is_file()
        and frame.f_globals.get("__name__", "").partition(".")[0] != "clustercoref"
        and {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        and not path.is_relative_to(sysconfig.get_path("stdlib"))
    )
