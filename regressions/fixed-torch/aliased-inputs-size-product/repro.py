# inductor: neg_, add
# TypeError: mul expected 2 arguments, got 3
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'mul expected' in repr(e) else 125)
import torch

torch.set_num_threads(1)  # inductor writes other loops for more
torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    x.neg_()
    return y + 1


def inputs():
    base = torch.arange(11, 95)
    return base.view(2, 3, 7, 2), base.as_strided((2,), (2,))


torch.compile(forward, dynamic=True)(*inputs())
