# pattern_matcher: layer_norm, neg_, layer_norm
# output[1][1] is 43.999557, expected -43.999557; allowed -43.9996166 to -43.9994984; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z):
    w = F.layer_norm(x, (2,), z, z)
    z.neg_()
    return w, F.layer_norm(y, (2,), z, z)


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0]), torch.tensor([21.0, 22.0])


expected = forward(*inputs())[1]
# The bug is gone with: options={'pattern_matcher': False}
actual = torch.compile(forward, options={'pre_grad_fusion_options': {'normalization_pass': {}, 'batch_layernorm': {'min_fuse_set_size': 2}}})(*inputs())[1]
torch.testing.assert_close(actual, expected, rtol=0.0001, atol=0.0001)
