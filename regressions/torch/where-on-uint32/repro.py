# inductor: Where on bool
# InductorError: RuntimeError: Promotion for uint16, uint32, uint64 types is not supported, attempted to promote Bool and UInt32
"""Exits 1 while the bug is there, and 0 once it is fixed."""

from __future__ import annotations

import sys

import numpy as np
import torch


def to_torch(array):
    return torch.from_numpy(array)


def to_numpy(tensor):
    return tensor.numpy(force=True)


def forward(x0):
    c1 = torch.tensor([7], dtype=torch.uint32)
    c2 = torch.tensor([0], dtype=torch.uint32)
    v3 = torch.where(x0, c1, c2)
    return (v3,)


# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x3": np.array([False], "bool"),
        },
        [
            ("t7", np.array([0], "uint32"), None, None),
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
