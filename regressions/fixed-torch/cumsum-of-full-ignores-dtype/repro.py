# pattern_matcher: full → cumsum
# output is float32, expected int64
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x, y):
    return torch.full((1000, 15), y, dtype=x.dtype).cumsum(1)


def inputs():
    return torch.tensor([1, 2]), 1.375


def run(function):
    args = inputs()
    output = function(*args)
    return output.dtype


expected = run(forward)
# The bug is gone with: options={'pattern_matcher': False}
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
