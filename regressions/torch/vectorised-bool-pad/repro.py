# vectorization: Or → Pad on bool
# InductorError: CppCompileError: C++ compile error: operands to ‘?:’ have different types ‘at::vec::CPU_CAPABILITY::VecMask<int, 1>’ and ‘at::vec::CPU_CAPABILITY::VecMask<float, 1>’
"""Exits 1 while the bug is there, and 0 once it is fixed."""

from __future__ import annotations

import sys

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor


def to_torch(array):
    return torch.from_numpy(array)


def to_numpy(tensor):
    return tensor.numpy(force=True)


def pad(
    x: Tensor,
    pads: list[int],
    value: Tensor | None = None,
    axes: list[int] | None = None,
    *,
    mode: str = "constant",
) -> Tensor:
    count = len(pads) // 2
    for index in range(count):
        axis = axes[index] % x.ndim if axes else index
        before, after = pads[index], pads[count + index]
        if before == 0 and after == 0:
            continue
        if mode == "constant":
            size = x.shape[axis] + before + after
            widths = [0, 0] * (x.ndim - 1 - axis) + [max(before, 0), max(after, 0)]
            y = F.pad(x, widths)
            if value is not None:  # F.pad would take it only as a Python number
                inside = F.pad(torch.ones_like(x, dtype=torch.bool), widths)
                y = torch.where(inside, y, value.reshape(()))
            x = y.narrow(axis, -min(before, 0), size)
        else:
            size = x.shape[axis] + min(before, 0) + min(after, 0)
            positions = torch.arange(-max(before, 0), size + max(after, 0))
            x = x.index_select(axis, folded(positions, size, mode) - min(before, 0))
    return x


def folded(positions: Tensor, size: int, mode: str) -> Tensor:
    if mode == "wrap":
        return positions % size
    if mode == "edge" or size == 1:
        return positions.clamp(0, size - 1)
    return size - 1 - (positions % (2 * size - 2) - (size - 1)).abs()


def forward(x0, x1):
    c2 = torch.tensor(True, dtype=torch.bool)
    v5 = x0 | x1
    v6 = pad(v5, [1, -1], c2, [0])
    return (v6,)


# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "rewritten_O1__1": np.array([False, True, False, False], "bool").reshape(2, 2),
            "rewritten_O2__1": np.array([False, False, False, False], "bool").reshape(2, 2),
        },
        [
            ("t10", np.array([True, True, False, True], "bool").reshape(2, 2), None, None),
        ],
    ),
]


def compile_model():
    torch.set_grad_enabled(False)
    # The bug is gone with: options={'cpp.simdlen': 1}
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
