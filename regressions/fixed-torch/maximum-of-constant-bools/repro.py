# inductor: all → maximum
# ValueError: The argument 'False' is not comparable.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not comparable' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y = x.all()
    return torch.maximum(y, y)


def inputs():
    return (torch.zeros(0, dtype=torch.bool),)


torch.compile(forward)(*inputs())
