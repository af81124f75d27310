# dynamo: map, graph_break, bisect_right, setitem
# list(itertools.islice(output, 2))[0] is 1, expected 0; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import bisect
import torch
import itertools


fn = lambda r: bisect.bisect_right([0.0], r)


def forward(items):
    stream = map(fn, items)
    torch._dynamo.graph_break()
    items[-2] = -0.25
    return stream


def inputs():
    return ([0.0, 1.0],)


def run(function):
    args = inputs()
    output = function(*args)
    return list(itertools.islice(output, 2))[0]


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
torch.testing.assert_close(actual, expected)
