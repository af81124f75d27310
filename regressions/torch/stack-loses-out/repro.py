# pattern_matcher: stack
# output[0, 0, 0, 0, 0] is 31, expected 1; allowed 0.999999523 to 1.00000048; 12 of 12 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x, y, z, w):
    torch.stack([x, y, z], 2, out=w)
    return w


def inputs():
    x = torch.tensor([[[[1.0, 2.0]], [[3.0, 4.0]]]])
    y = torch.tensor([[[[11.0, 12.0]], [[13.0, 14.0]]]])
    z = torch.tensor([[[[21.0, 22.0]], [[23.0, 24.0]]]])
    w = torch.arange(31.0, 43.0).reshape(1, 2, 3, 1, 2)
    return x, y, z, w


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
# The bug is gone with: options={'pattern_matcher': False}
actual = run(torch.compile(forward, options={'pre_grad_fusion_options': {'normalization_pass': {}, 'batch_tanh': {'min_fuse_set_size': 2}}}))
torch.testing.assert_close(actual, expected)
