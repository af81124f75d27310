# dynamo: format, deque
# IndexError: deque index out of range
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'deque index out of range' in repr(e) else 125)
import collections
import torch


class Custom(collections.deque):
    pass


def forward(x):
    queue = Custom([0])
    text = "{0[0]}".format(queue)
    return -x, text


def inputs():
    x = torch.tensor([1.0])
    return (x,)


torch.compile(forward, backend='eager')(*inputs())
