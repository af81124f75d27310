# dynamo: popitem, second call, dict
# after call 2, args[1] is dict with keys [1], expected dict with keys []
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward(x, table):
    table.popitem()
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    table = {1: "", -3: "ab"}
    return x, table


def earlier_calls():
    x, table = inputs()
    yield (x, table)
    yield (x, table)


def run(function):
    calls = earlier_calls()
    function(*next(calls))
    args = next(calls)
    function(*args)
    return type(args[1]).__name__, list(map(str, args[1]))


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
