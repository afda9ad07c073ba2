"""Passes of a model side by side, one on each of torch's threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import torch
from torch import Tensor


def side_by_side(run: Callable[[Tensor], Tensor], batches: Iterable[Tensor]) -> Iterator[Tensor]:
    """Like `map`, without gradients. Only a few results wait at a time."""
    threads = torch.get_num_threads()
    waiting: deque[Future[Tensor]] = deque()
    torch.set_num_threads(1)  # each thread of the pool starts with this setting
    try:
        with ThreadPoolExecutor(threads) as pool:
            for batch in batches:
                waiting.append(pool.submit(torch.no_grad()(run), batch))
                if len(waiting) > threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
    finally:
        torch.set_num_threads(threads)
