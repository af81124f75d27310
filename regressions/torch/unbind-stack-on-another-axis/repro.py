# pattern_matcher: unbind → stack
# output[1, 0, 0] is 5, expected 3; allowed 2.99999857 to 3.00000143; 4 of 8 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    y, z = x.unbind()
    return torch.stack([y, z], 1)


def inputs():
    return (torch.arange(1.0, 9.0).reshape(2, 2, 2),)


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
# The bug is gone with: options={'pattern_matcher': False}
actual = run(torch.compile(forward, options={'pre_grad_fusion_options': {'normalization_pass': {}, 'unbind_stack_to_slices_pass': {}}}))
torch.testing.assert_close(actual, expected)
