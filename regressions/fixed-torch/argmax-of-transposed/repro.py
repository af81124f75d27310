# inductor: neg → argmax
# output is 2, expected 6; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    return (-x).argmax()


def inputs():
    torch.manual_seed(0)
    return (torch.randn(3, 3).t(),)


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected)
