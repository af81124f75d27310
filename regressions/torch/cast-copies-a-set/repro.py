# dynamo: int, cast, set
# output[2] is set of 1: , expected the same object as output[1]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import typing
import torch


def forward(x):
    group = {-0.0}
    group9 = typing.cast(int, group)
    return -x, group, group9


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    output = function(*args)
    return output[2] is output[1]


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
