# inductor: cholesky_solve on complex64
# RuntimeError: self.stride(0) must be divisible by 2 to view Float as ComplexFloat (different element sizes), but got 1
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'to view Float as ComplexFloat' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    return torch.cholesky_solve(x, x)


def inputs():
    return (torch.zeros(0, 0, dtype=torch.complex64).requires_grad_(),)


torch.compile(forward)(*inputs())
