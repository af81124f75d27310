# dynamo: dict
# output[1][2] is Python int, expected float32
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward(x, n):
    table = {n: x, 2: 0, n: x}
    return -x, table


def inputs():
    x = torch.tensor([1.0])
    n = 2
    return x, n


def run(function):
    args = inputs()
    output = function(*args)
    return type(output[1][2]).__name__


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
