# dynamo: shuffle, Random, second call
# after call 2, args[1].getstate()[1] is tuple of 625: [4228935361, 2849493743, 323305082, 4017519018, 1686424425, 2663535276, 46137905, 3949… (hash fd4aac364cd9), expected tuple of 625: [4228935361, ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import random
import torch


def forward(x, rng):
    rng.shuffle(["12", "b"])
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    rng = random.Random(4)
    return x, rng


def earlier_calls():
    x, rng = inputs()
    yield (x, rng)
    yield (x, rng)


def run(function):
    calls = earlier_calls()
    function(*next(calls))
    args = next(calls)
    function(*args)
    return list(args[1].getstate()[1])


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
