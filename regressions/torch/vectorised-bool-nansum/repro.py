# vectorization: nansum
# CppCompileError: C++ compile error: no match for ‘operator+’ (operand types are ‘at::vec::CPU_CAPABILITY::VecMask<float, 1>’ and ‘at::vec::CPU_CAPABILITY::VecMask<float, 1>’)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'CppCompileError' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch._inductor.config.cpp.simdlen = 256  # the bug is in vector code of this width


def forward(x):
    return x.nansum(0, dtype=torch.bool)


def inputs():
    return (torch.arange(1.0, 19.0).reshape(2, 3, 3),)


# The bug is gone with: options={'cpp.simdlen': 1}
torch.compile(forward)(*inputs())
