# dynamo: copy, type, __dict__
# AttributeError: 'SideEffectsProxyDict' object has no attribute 'copy'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
import torch


class Object:
    pass


def forward(object15):
    return (type(object15.__dict__).copy(object15.__dict__),)


def inputs():
    object15 = Object()
    return (object15,)


torch.compile(forward, backend='eager')(*inputs())
