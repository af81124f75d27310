# pattern_matcher: mm → add
# output[0, 0] is 58, expected 79; allowed 78.9999623 to 79.0000377; 4 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x, y, z):
    return torch.add(torch.mm(x, y), z, alpha=2)


def inputs():
    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    y = torch.tensor([[11.0, 12.0], [13.0, 14.0]])
    z = torch.tensor([21.0, 22.0])
    return x, y, z


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
# The bug is gone with: options={'pattern_matcher': False}
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected)
