# vectorization: bitwise_or → pad
# CppCompileError: C++ compile error: operands to ‘?:’ have different types ‘at::vec::CPU_CAPABILITY::VecMask<int, 1>’ and ‘at::vec::CPU_CAPABILITY::VecMask<float, 1>’
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'CppCompileError' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch._inductor.config.cpp.simdlen = 256  # the bug is in vector code of this width


def forward(x, y):
    return F.pad(x | y, [0, 0, 1, 0])


def inputs():
    x = torch.tensor([[True, False], [True, False]])
    y = torch.tensor([[True, False], [True, False]])
    return x, y


# The bug is gone with: options={'cpp.simdlen': 1}
torch.compile(forward)(*inputs())
