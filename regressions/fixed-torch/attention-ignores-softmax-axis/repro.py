# pattern_matcher: transpose → matmul → div → softmax → matmul
# output[0, 1, 1, 0] is 26.999998, expected 0; allowed -1.12737641e-36 to 1.12737641e-36; 16 of 16 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x, y, z):
    return (x @ y.transpose(-2, -1) / 2.0).softmax(-0) @ z


def inputs():
    x = torch.arange(1.0, 17.0).reshape(2, 2, 2, 2)
    y = torch.arange(11.0, 27.0).reshape(2, 2, 2, 2)
    z = torch.arange(21.0, 37.0).reshape(2, 2, 2, 2)
    return x, y, z


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
# The bug is gone with: options={'pattern_matcher': False}
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected, rtol=1e-05, atol=1e-05)
