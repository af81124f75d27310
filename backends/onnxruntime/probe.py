"""Asking ONNX Runtime what its API does not tell: what it accepts, and what it rewrote."""

import os
import re

STDERR = 2
TRANSFORMER_LINE = re.compile(rb"GraphTransformer (\S+) modified: (\d)")


def log_size() -> int:
    return os.fstat(STDERR).st_size


def take_transformer_log(start: int) -> list[tuple[str, bool]]:
    """The worker's stderr is a file. What is read is cut off, so that reports are free of it."""
    size = log_size() - start
    if size <= 0:
        return []
    log = os.pread(STDERR, size, start)
    os.ftruncate(STDERR, start)
    return [(name.decode(), flag == b"1") for name, flag in TRANSFORMER_LINE.findall(log)]


def identity_model(ir_version: int, opset: int) -> bytes:
    """Encoded here, because the user's interpreter may have no onnx."""

    def nested(number: int, *parts: bytes) -> bytes:
        return bytes([number << 3 | 2, sum(map(len, parts))]) + b"".join(parts)

    def integer(number: int, value: int) -> bytes:
        return bytes([number << 3, value])

    float_type = nested(2, nested(1, integer(1, 1), nested(2)))
    node = nested(1, nested(1, b"x"), nested(2, b"y"), nested(4, b"Identity"))
    ends = nested(11, nested(1, b"x"), float_type) + nested(12, nested(1, b"y"), float_type)
    graph = nested(7, node, nested(2, b"probe"), ends)
    return integer(1, ir_version) + graph + nested(8, integer(2, opset))
