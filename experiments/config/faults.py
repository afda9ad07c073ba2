"""Telling a bug in the user's own file from one in this package."""

import sysconfig
import traceback
from pathlib import Path
from types import FrameType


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
