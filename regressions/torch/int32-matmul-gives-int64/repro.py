# inductor: MatMulInteger on int8
# t35 is int64, expected int32
"""Exits 1 while the bug is there, and 0 once it is fixed."""

from __future__ import annotations

import sys

import numpy as np
import torch
from torch import Tensor


def to_torch(array):
    return torch.from_numpy(array)


def to_numpy(tensor):
    return tensor.numpy(force=True)


def integer_matmul(
    a: Tensor, b: Tensor, a_zero: Tensor | None = None, b_zero: Tensor | None = None
) -> Tensor:
    return centred(a, a_zero, -2).int() @ centred(b, b_zero, -1).int()


def centred(x: Tensor, zero: Tensor | None, axis: int, block_size: int = 0) -> Tensor:
    """In float64, where integers of these sizes and their sums of products are exact."""
    return x.double() if zero is None else x.double() - spread(zero.double(), x, axis, block_size)


def spread(parameter: Tensor, x: Tensor, axis: int, block_size: int = 0) -> Tensor:
    """A scale or zero point, ready to broadcast against `x`."""
    if parameter.numel() == 1:
        return parameter.reshape(())
    if block_size:
        return parameter.repeat_interleave(block_size, axis).narrow(axis, 0, x.shape[axis])
    if parameter.ndim > 1:
        return parameter
    return parameter.reshape([parameter.shape[0]] + [1] * (x.ndim - 1 - axis % x.ndim))


def forward(x0, x1):
    v2 = integer_matmul(x0, x1)
    return (v2,)


# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x23": np.array(
                [-9, 9, -9, -6, -7, 9, 3, -7, 8, -7, -9, 7, -3, -4, -1, 2], "int8"
            ).reshape(2, 2, 2, 2),
            "x32": np.array([-3, -2, -4, -4, -3, -5, 4, -8], "int8").reshape(2, 2, 2, 1),
        },
        [
            (
                "t35",
                np.array([9, 39, -8, 16, 11, -8, 20, -20], "int32").reshape(2, 2, 2, 1),
                None,
                None,
            ),
        ],
    ),
]


def compile_model():
    torch.set_grad_enabled(False)
    compiled = torch.compile(forward, backend="inductor", dynamic=False)

    def run(inputs):
        tensors = [to_torch(array) for array in inputs.values()]
        results = [to_numpy(tensor) for tensor in compiled(*tensors)]
        return results

    return run


def print_baselines(inputs):
    tensors = [to_torch(array.copy()) for array in inputs.values()]
    print("eager:", *forward(*tensors))
    doubles = [t.double() if t.is_floating_point() else t for t in tensors]
    try:
        print("eager in float64:", *forward(*doubles))
    except RuntimeError:  # the program has narrower constants
        print("eager in float64: not possible; the expected values were computed in float64")


def is_right(name, actual, expected, low, high):
    print(f"{name} actual   {actual.dtype}{list(actual.shape)} {actual.ravel()}")
    print(f"{name} expected {expected.dtype}{list(expected.shape)} {expected.ravel()}")
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    right = (actual == expected) | ((actual != actual) & (expected != expected))
    if low is not None:
        wide = actual.astype(np.float64)
        right |= ((low <= wide) & (wide <= high)) | (np.isneginf(low) & np.isposinf(high))
    for index in map(tuple, np.argwhere(~right)[:5].tolist()):
        print(f"{name}{list(index)} is {actual[index]}, expected {expected[index]}")
    return bool(right.all())


def test():
    run = compile_model()
    right = True
    for inputs, outputs in CALLS:
        given = {name: array.copy() for name, array in inputs.items()}
        results = run(given)
        print_baselines(inputs)
        right &= len(results) == len(outputs)
        for result, (name, *wanted) in zip(results, outputs):
            right &= is_right(name, np.asarray(result), *wanted)
    return right


if __name__ == "__main__":
    sys.exit(0 if test() else 1)
