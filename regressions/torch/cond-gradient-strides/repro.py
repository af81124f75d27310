# dynamo or AOT: cond: tensordot → add, sum → add, cond on bool
# RuntimeError: The sorted order of strides of the two branches' output doesn't match.this indicates the contiguousness of the two branches are different. True branch has stride (1, 2, 2) but false ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'this indicates the contiguousness of the' in repr(e) else 125)
import torch


def forward(b, c, d, e, f):

    def g(a0):
        t2 = torch.tensordot(c, d, dims=([0, 1], [2, 0]))
        t3 = t2
        return a0 + t3

    def h(a1):
        t4 = e
        return a1 + t4.sum()
    return torch.cond(f, g, h, (b,))


def inputs():
    b = torch.arange(1.0, 9.0).reshape(2, 2, 2)
    c = torch.tensor([[[11.0], [12.0]], [[13.0], [14.0]]]).requires_grad_()
    d = torch.tensor([[[21.0, 22.0]], [[23.0, 24.0]]])
    e = torch.tensor([31.0, 32.0])
    f = torch.ones((), dtype=torch.bool)
    return b, c, d, e, f


torch.compile(forward, backend='aot_eager')(*inputs())
