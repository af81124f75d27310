# dynamo: float, except, __index__
# output[1] is False, expected True; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


class Wrapper:

    def __init__(self, a):
        pass

    def __index__(self):
        pass


def forward(x):
    flag = False
    try:
        value = float(Wrapper(0))
    except TypeError:
        flag = True
    return -x, flag


def inputs():
    x = torch.tensor([1.0])
    return (x,)


expected = forward(*inputs())[1]
actual = torch.compile(forward, backend='eager')(*inputs())[1]
torch.testing.assert_close(actual, expected)
