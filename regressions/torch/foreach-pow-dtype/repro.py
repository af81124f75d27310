# dynamo or AOT: _foreach_pow → scatter_add
# RuntimeError: scatter(): Expected self.dtype to be equal to src.dtype
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'dtype to be equal to src' in repr(e) else 125)
import torch


def forward(x, y, z):
    (w,) = torch._foreach_pow([y], True)
    return w.scatter_add(-2, x, z)


def inputs():
    x = torch.zeros(1, 1, dtype=torch.int64)
    y = torch.tensor([[True, False]])
    z = torch.tensor([[True, False]])
    return x, y, z


torch.compile(forward, backend='aot_eager')(*inputs())
