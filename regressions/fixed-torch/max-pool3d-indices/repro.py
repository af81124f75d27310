# inductor: max_pool3d
# output[0, 0, 0, 0] is 16, expected 17; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    _, y = F.max_pool3d(x, kernel_size=5, ceil_mode=True, return_indices=True)
    return y


def inputs():
    return (torch.arange(1.0, 37.0).reshape(2, 3, 2, 3).permute(0, 1, 3, 2),)


expected = forward(*inputs())
actual = torch.compile(forward)(*inputs())
torch.testing.assert_close(actual, expected)
