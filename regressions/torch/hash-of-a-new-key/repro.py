# dynamo: setitem, dict, __hash__
# AttributeError: 'Key3' object has no attribute 'a'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
import torch


class Key3:

    def __init__(self, a):
        self.a = a

    def __hash__(self):
        return self.a


def forward(x, table5):
    table5[Key3(0)] = False
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    table5 = {}
    return x, table5


torch.compile(forward, backend='eager')(*inputs())
