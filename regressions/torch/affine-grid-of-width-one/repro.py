# dynamo or AOT: affine_grid
# RuntimeError: The tensor has a non-zero number of elements, but its data is not allocated yet.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'but its data is not allocated' in repr(e) else 125)
import torch
import torch.nn.functional as F


def forward(x):
    return F.affine_grid(x, [1, 65, 3, 1])


def inputs():
    return (torch.arange(1.0, 7.0).reshape(1, 2, 3).requires_grad_(),)


torch.compile(forward, backend='aot_eager')(*inputs())
