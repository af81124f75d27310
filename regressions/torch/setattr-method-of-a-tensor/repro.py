# dynamo: __setattr__
# args[1].note is list of 0, expected the same object as args[0]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward(items, t8):
    t = t8
    t.__setattr__("note", items)
    return (0,)


def inputs():
    items = []
    t8 = torch.arange(3)
    return items, t8


def run(function):
    args = inputs()
    function(*args)
    return args[1].note is args[0]


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
