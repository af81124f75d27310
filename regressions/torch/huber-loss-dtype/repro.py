# inductor: huber_loss
# output is float32, expected float16
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return F.huber_loss(x, y)


def inputs():
    return torch.tensor([1.0, 2.0], dtype=torch.float16), torch.tensor([11.0, 12.0])


expected = forward(*inputs()).dtype
actual = torch.compile(forward)(*inputs()).dtype
assert actual == expected, f"{actual}, but eager gives {expected}"
