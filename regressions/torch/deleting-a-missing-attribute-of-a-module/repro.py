# dynamo: total, delattr, ReLU, ModuleList, getitem, except
# output[0] is False, expected True; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch.nn as nn
import torch


module = nn.ReLU()


def function(items6):
    module7 = nn.ModuleList([module])[False]
    del module7.total


def forward():
    flag = False
    try:
        items = function([-2])
    except AttributeError:
        flag = True
    return (flag,)


def inputs():
    return ()


expected = forward(*inputs())[0]
actual = torch.compile(forward, backend='eager')(*inputs())[0]
torch.testing.assert_close(actual, expected)
