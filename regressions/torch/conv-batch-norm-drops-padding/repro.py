# pattern_matcher: conv2d → batch_norm
# output has shape [2, 2, 1, 1], expected [2, 2, 3, 3]
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z, w):
    return F.batch_norm(F.conv2d(x, y, padding=1), z, w, None)


def inputs():
    x = torch.arange(1.0, 17.0).reshape(2, 2, 2, 2)
    y = torch.arange(11.0, 27.0).reshape(2, 2, 2, 2)
    z = torch.tensor([21.0, 22.0])
    w = torch.tensor([31.0, 32.0])
    return x, y, z, w


expected = forward(*inputs()).shape
# The bug is gone with: options={'pattern_matcher': False}
actual = torch.compile(forward, options={'efficient_conv_bn_eval_fx_passes': True})(*inputs()).shape
assert actual == expected, f"{actual}, but eager gives {expected}"
