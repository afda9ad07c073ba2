import importlib
import sys

import pytest

from clustercoref import compiled

KERNEL = """
from clustercoref.compiled import kernel
from fields import Pair

@kernel
def left(pair):
    return pair.left
"""
FIELDS = "from collections import namedtuple\nPair = namedtuple('Pair', {!r})"


@pytest.fixture
def fresh_run(tmp_path, monkeypatch):
    """Imports and calls a kernel as a new process would. Gives its result, and if it was cached."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "own_kernels.py").write_text(KERNEL)

    def run(fields="left right"):
        (tmp_path / "fields.py").write_text(FIELDS.format(fields))
        importlib.invalidate_caches()
        compiled._digest_of_source.cache_clear()
        try:
            kernels = importlib.import_module("own_kernels")
            return kernels.left(kernels.Pair(1, 2)), bool(kernels.left.stats.cache_hits)
        finally:
            del sys.modules["own_kernels"], sys.modules["fields"]

    return run


def test_a_change_in_another_file_compiles_a_kernel_again(fresh_run):
    assert [fresh_run(), fresh_run(), fresh_run("right left")] == [
        (1, False),
        (1, True),
        (2, False),
    ]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_made_again(fresh_run, tmp_path, ending, kept):
    fresh_run()
    [file] = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [fresh_run(), fresh_run()] == [(1, False), (1, True)]
