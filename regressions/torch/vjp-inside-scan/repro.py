# inductor: add, add, scan
# DataDependentOutputException: aten._local_scalar_dense.default
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'default' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):

    def z(a0, a1):
        t1 = a0

        def f0(a2):
            t5 = a2
            return t5
        (t6,) = torch.func.vjp(f0, t1)[1](t1)
        return a0 + t6, a1 + t6
    _, w = torch._higher_order_ops.scan(z, y, x)
    return w


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0])


torch.compile(forward)(*inputs())
