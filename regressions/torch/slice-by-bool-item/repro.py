# dynamo or AOT: item → getitem
# TypeError: slice indices must be integers or None or have an __index__ method
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'slice indices must be integers or' in repr(e) else 125)
import torch


torch._dynamo.config.capture_scalar_outputs = True


def forward(x, y):
    return y[:x.item()]


def inputs():
    return torch.ones((), dtype=torch.bool), torch.tensor([11.0, 12.0])


torch.compile(forward, backend='aot_eager')(*inputs())
