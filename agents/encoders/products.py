"""ONNX Runtime's product of bytes with a fixed matrix.

The model of that one operation is written here, since importing the `onnx` package would add most
of a second to every command. The numbers are those of the fields in ONNX's `onnx.proto`.
"""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

_UINT8, _INT8, _INT32 = 2, 3, 6


def product_session(weight: NDArray[np.int8], middle: int) -> Any:
    """From bytes `x`, it gives `(x - middle) @ weight` in int32, on the caller's thread."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or importing it reports to Microsoft
    import onnxruntime

    node = _message((1, b"x"), (1, b"weight"), (1, b"middle"), (2, b"y"), (4, b"MatMulInteger"))
    graph = _message(
        (1, node),
        (2, b"product"),
        (5, _constant(b"weight", _INT8, weight)),
        (5, _constant(b"middle", _UINT8, np.array(middle, np.uint8))),
        (11, _variable(b"x", _UINT8)),
        (12, _variable(b"y", _INT32)),
    )
    model = _message((1, 8), (7, graph), (8, _message((2, 17))))  # format 8, and operators 17
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or each session would keep its own working memory
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _constant(name: bytes, kind: int, array: NDArray[Any]) -> bytes:
    sizes = ((1, size) for size in array.shape)
    return _message(*sizes, (2, kind), (8, name), (9, array.tobytes()))


def _variable(name: bytes, kind: int) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, kind))))))


def _message(*fields: tuple[int, int | bytes]) -> bytes:
    """In the wire format of Protocol Buffers."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            parts += [_varint(number << 3 | 2), _varint(len(value)), value]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
