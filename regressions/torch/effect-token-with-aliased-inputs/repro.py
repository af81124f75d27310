# inductor: max_pool2d, tensorinv, neg_
# RuntimeError: Expected positional argument for parameter tangents_token, but one was not passed in!
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Expected positional argument for parameter' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch.set_num_threads(1)  # inductor writes other loops for more
torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(a, b, c):
    d = F.max_pool2d(a, kernel_size=(8, 5))
    e = torch.linalg.tensorinv(b, ind=3)
    c.neg_()
    return e, d


def inputs():
    base = torch.arange(21, 221)
    a = base.view(5, 8, 5)
    b = torch.eye(12).reshape(2, 2, 3, 12, 1)
    c = base.as_strided((2, 2, 2), (40, 15, 1), 5)
    return a, b, c


torch.compile(forward)(*inputs())
