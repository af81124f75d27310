# pattern_matcher: unbind → stack
# output[1, 0] is 3, expected 1; allowed 0.999999523 to 1.00000048; 6 of 6 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y, z, w = x.unbind(-2)
    return torch.stack([w, y, z])


def inputs():
    return (torch.arange(1.0, 7.0).reshape(3, 2),)


expected = forward(*inputs())
# The bug is gone with: options={'pattern_matcher': False}
actual = torch.compile(forward, options={'pre_grad_fusion_options': {'normalization_pass': {}, 'unbind_stack_to_slices_pass': {}}})(*inputs())
torch.testing.assert_close(actual, expected)
