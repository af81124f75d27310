# inductor: ones, add, sub → scan
# DataDependentOutputException: aten._local_scalar_dense.default
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'default' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y = torch.ones(())
    return torch._higher_order_ops.scan(lambda a, b: (a + b, a - b), y, x)


def inputs():
    return (torch.tensor([0.0, 1.0, 2.0]),)


torch.compile(forward)(*inputs())
