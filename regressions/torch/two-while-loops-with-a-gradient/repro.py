# dynamo: while_loop: cat … while_loop on int64
# AssertionError: Source of '2*u0 - 2' is None when lifting it to input of top-level. If it's an unbacked symbol, this could be because it's not tracked with lazy_bind_unbacked_symbols. Otherwise, ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is None when lifting it to' in repr(e) else 125)
import torch


def forward(b, c, d, e):

    def f(a0, a1):
        t2 = torch.cat([b])
        return a0 + t2.sum().to(torch.int8), a1 + 1
    g, _ = torch.while_loop(lambda a0, a1: a1 < 1, f, (d, e))

    def h(a2, a3):
        t5 = a2
        return a2 + t5, a3 + 1
    i, _ = torch.while_loop(lambda a2, a3: a3 < 2, h, (g, c))
    return i


def inputs():
    b = torch.tensor([[1.0], [2.0]]).requires_grad_()
    c = torch.zeros((), dtype=torch.int64)
    d = torch.tensor([[21], [22]])
    e = torch.zeros((), dtype=torch.int64)
    return b, c, d, e


torch.compile(forward, backend='eager')(*inputs())
