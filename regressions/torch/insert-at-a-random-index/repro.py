# dynamo: randint, insert, Random
# AsPythonConstantNotImplementedError: UnspecializedPythonVariable() is not a constant
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'UnspecializedPythonVariable' in repr(e) else 125)
import random
import torch


def forward():
    [0].insert(random.Random().randint(0, 9), 2)
    return (0,)


def inputs():
    return ()


torch.compile(forward, backend='eager')(*inputs())
