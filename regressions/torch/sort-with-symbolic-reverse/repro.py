# dynamo: sort, item, capture_scalar_outputs, any
# AsPythonConstantNotImplementedError: SymNodeVariable() is not a constant
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not a constant' in repr(e) else 125)
import torch


torch._dynamo.config.capture_scalar_outputs = True


def forward(x):
    flag = x.any().item()
    [1].sort(reverse=flag)
    return (0,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


torch.compile(forward, backend='eager')(*inputs())
