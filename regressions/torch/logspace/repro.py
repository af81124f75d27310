# inductor: logspace
# NotImplementedError in logspace (__init__.py:5600): raise NotImplementedError
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'NotImplementedError' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    return torch.logspace(0, x, 1, -3.7)


def inputs():
    return (torch.zeros((), dtype=torch.int64),)


torch.compile(forward)(*inputs())
