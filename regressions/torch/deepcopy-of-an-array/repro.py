# dynamo: deepcopy, array
# AttributeError: 'ndarray' object has no attribute '__deepcopy__'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
import copy
import numpy as np
import torch


def forward():
    array22 = copy.deepcopy(np.array([1]))
    return (0,)


def inputs():
    return ()


torch.compile(forward, backend='eager')(*inputs())
