"""The device, the threads and the seeds, which decide a run's last digits."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from clustercoref.agents.core.precision import small_products
from clustercoref.errors import InputError


def use_device(name: str) -> torch.device:
    # cuBLAS reads this once, at its first use, and without it is not deterministic.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"the device {name!r} cannot be used here: {cause}") from None
    return device


def seed_everything(seed: int) -> None:
    """A user's class may draw from any of the global generators."""
    torch.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)


@contextmanager
def reproducible(device: str, threads: int | None) -> Iterator[None]:
    """On a CPU, sums depend on the number of threads. A GPU needs deterministic algorithms."""
    threads_before = torch.get_num_threads()
    switch = torch.device(device).type != "cpu" and not torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(threads or threads_before)
    if switch:  # an operation that has no such algorithm still runs, and torch names it
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        with small_products(torch.device(device).type == "cpu" and _only_mimics_bfloat16()):
            yield
    finally:
        torch.set_num_threads(threads_before)
        if switch:
            torch.use_deterministic_algorithms(False)


def _only_mimics_bfloat16() -> bool:
    """There a lower precision speeds up no product, and each document brings new shapes."""
    has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return has_avx512 and not torch.cpu._is_avx512_bf16_supported()
