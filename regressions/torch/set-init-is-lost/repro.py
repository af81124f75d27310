# dynamo: set, __init__
# args[1] is set of 1: 4, expected set of 0:
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward(x, group):
    group.__init__()
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    group = {4}
    return x, group


def run(function):
    args = inputs()
    function(*args)
    return args[1]


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
