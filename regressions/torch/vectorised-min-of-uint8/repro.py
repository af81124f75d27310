# vectorization: min
# output is 0, expected 1; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch._inductor.config.cpp.simdlen = 512  # the bug is in vector code of this width
if torch.backends.cpu.get_cpu_capability() != "AVX512":
    sys.exit(125)


def forward(x):
    return x.min()


def inputs():
    return (torch.arange(1, 17, dtype=torch.uint8),)


expected = forward(*inputs())
# The bug is gone with: options={'cpp.simdlen': 1}
actual = torch.compile(forward)(*inputs())
torch.testing.assert_close(actual, expected)
