# dynamo: setitem, generator, +=
# args[0][0] is -1, expected 1; allowed 0.999999523 to 1.00000048; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def generate(t):
    yield True
    t[...] += -2


def forward(x):
    stream7 = generate(x)
    if x:
        pass
    stream = stream7
    return (0,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    function(*args)
    return args[0]


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
torch.testing.assert_close(actual, expected)
