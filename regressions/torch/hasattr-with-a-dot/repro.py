# dynamo: str, hasattr, dtype, copy, SimpleNamespace
# AssertionError: AttrSource member must not contain '.', got 'torch.float32'. Use OutputGraph.get_chained_attr_source() for dotted paths.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AttrSource member must not contain' in repr(e) else 125)
import copy
import types
import torch


def forward(x):
    return (hasattr(copy.copy(types.SimpleNamespace()), str(x.dtype)),)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


torch.compile(forward, backend='eager')(*inputs())
