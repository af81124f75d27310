# dynamo: where on uint8
# RuntimeError: expected predicate to be bool, got torch.uint8
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expected predicate to be bool' in repr(e) else 125)
import torch


def forward(mask, x, y):
    return torch.where(mask, x, y)


def inputs():
    mask = torch.tensor([1, 2], dtype=torch.uint8)
    x = torch.tensor([11.0, 12.0])
    y = torch.tensor([21.0, 22.0])
    return mask, x, y


torch.compile(forward, backend='eager')(*inputs())
