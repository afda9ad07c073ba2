"""Products of small matrices, for which torch's lower precisions are slower."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def small_products(are_small: bool) -> Iterator[None]:
    """Below the highest precision, a CPU compiles a kernel for each new shape of a product.

    That takes longer than a short text's products themselves, which all have shapes of their own.
    """
    with ExitStack() as restoring:
        if are_small and (torch := sys.modules.get("torch")):
            with suppress(RuntimeError):  # the program has set a precision for each backend
                if (before := torch.get_float32_matmul_precision()) != "highest":
                    restoring.callback(torch.set_float32_matmul_precision, before)
                    torch.set_float32_matmul_precision("highest")
        yield
