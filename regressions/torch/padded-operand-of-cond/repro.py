# padding: neg, add, clone → cond
# AssertionError: expected size 2==2, stride 16==2 at dim=0
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expected size' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z):
    w = -z
    return torch.cond(y, lambda a: a + x, lambda a: a.clone(), (w,))


def inputs():
    x = torch.tensor([[1, 2]])
    y = torch.ones((), dtype=torch.bool)
    z = torch.tensor([[21, 22], [23, 24]])
    return x, y, z


# The bug is gone with: options={'comprehensive_padding': False}
torch.compile(forward, options={'disable_padding_cpu': False, 'padding_stride_threshold': 0})(*inputs())
