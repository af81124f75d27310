# dynamo: max with dynamic=true
# output[0] is Python float, expected Python int
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


r = 0.5


def forward():
    value = max(2, r)
    return (value,)


def inputs():
    return ()


def run(function):
    args = inputs()
    output = function(*args)
    return type(output[0]).__name__


expected = run(forward)
actual = run(torch.compile(forward, backend='eager', dynamic=True))
assert actual == expected, f"{actual}, but eager gives {expected}"
