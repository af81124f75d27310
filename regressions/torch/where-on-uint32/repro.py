# inductor: where
# RuntimeError: Promotion for uint16, uint32, uint64 types is not supported, attempted to promote Bool and UInt32
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'attempted to promote Bool and' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z):
    return torch.where(x, z, y)


def inputs():
    x = torch.zeros(1, dtype=torch.bool)
    y = torch.zeros(1, dtype=torch.uint32)
    z = torch.tensor([7], dtype=torch.uint32)
    return x, y, z


torch.compile(forward)(*inputs())
