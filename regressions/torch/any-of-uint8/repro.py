# inductor: any
# output is bool, expected uint8
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    return x.any()


def inputs():
    return (torch.tensor([1, 2], dtype=torch.uint8),)


def run(function):
    args = inputs()
    output = function(*args)
    return output.dtype


expected = run(forward)
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
