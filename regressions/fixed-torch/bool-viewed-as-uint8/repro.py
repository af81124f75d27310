# inductor: view → bitwise_not_, setitem
# CppCompileError: C++ compile error: ‘struct at::vec::CPU_CAPABILITY::Vectorized<bool>’ has no member named ‘cast’
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'CppCompileError' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    x.view(torch.uint8).bitwise_not_()
    x[:, -1] = y
    return x


def inputs():
    x = torch.tensor([[[True, False], [True, False]], [[True, False], [True, False]]])
    y = torch.tensor([True, False])
    return x, y


torch.compile(forward)(*inputs())
