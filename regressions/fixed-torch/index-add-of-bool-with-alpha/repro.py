# inductor: index_add
# RuntimeError: Index put requires the source and destination dtypes match, got Bool for the destination and Long for the source.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Index put requires the source and' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z):
    return z.index_add(-1, x, y, alpha=2)


def inputs():
    return torch.tensor([0, 1]), torch.tensor([True, False]), torch.tensor([True, False])


torch.compile(forward)(*inputs())
