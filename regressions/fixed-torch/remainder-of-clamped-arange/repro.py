# index_propagation: arange → clamp → remainder
# AssertionError: vr must not be None for symbol q0
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'vr must not be None for' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward():
    return torch.arange(8).clamp(1) % 2


def inputs():
    return ()


# The bug is gone with: options={'constant_and_index_propagation': False}
torch.compile(forward)(*inputs())
