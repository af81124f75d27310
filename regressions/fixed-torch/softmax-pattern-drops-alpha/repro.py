# pattern_matcher: mul → amax → sub
# output[1] is 0, expected -3; allowed -3.00000334 to -2.99999666; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y = x * 1.5
    return torch.sub(y, y.amax(keepdim=True), alpha=2)


def inputs():
    return (torch.tensor([1.0, 2.0]),)


expected = forward(*inputs())
# The bug is gone with: options={'pattern_matcher': False}
actual = torch.compile(forward)(*inputs())
torch.testing.assert_close(actual, expected)
