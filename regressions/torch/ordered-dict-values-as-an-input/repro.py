# dynamo: values, iter, OrderedDict, dict
# TypeError: 'odict_values' object is not subscriptable
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object is not subscriptable' in repr(e) else 125)
import collections
import torch


view = collections.OrderedDict({"c": -0.0}).values()


def forward(x):
    stream = iter(view)
    return -x, stream


def inputs():
    x = torch.tensor([1.0])
    return (x,)


torch.compile(forward, backend='eager')(*inputs())
