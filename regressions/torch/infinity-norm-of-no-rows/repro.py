# dynamo: norm
# RuntimeError: linalg.vector_norm cannot compute the inf norm on the dimension -1 because this dimension is empty and the operation does not have an identity
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'because this dimension is empty and' in repr(e) else 125)
import torch


def forward(x):
    return torch.norm(x, p=float("inf"), dim=-1)


def inputs():
    return (torch.zeros(0, 5),)


torch.compile(forward, backend='eager')(*inputs())
