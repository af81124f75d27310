# dynamo or AOT: unfold → neg_
# output[1] is 0, expected 2; allowed 1.99999905 to 2.00000095; 1 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch


def forward(x):
    x.unfold(0, 1, 2).neg_()
    return x


def inputs():
    return (torch.tensor([1.0, 2.0]),)


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
actual = run(torch.compile(forward, backend='aot_eager'))
torch.testing.assert_close(actual, expected)
