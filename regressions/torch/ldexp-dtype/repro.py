# inductor: ldexp
# output is float32, expected float16
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return torch.ldexp(x, y)


def inputs():
    return torch.tensor([1, 2], dtype=torch.uint8), torch.tensor(1.0, dtype=torch.float16)


expected = forward(*inputs()).dtype
actual = torch.compile(forward)(*inputs()).dtype
assert actual == expected, f"{actual}, but eager gives {expected}"
