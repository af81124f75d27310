# dynamo or AOT: neg_, add
# output[0, 0] is 24, expected -22; 2 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch


def forward(x, y):
    x.neg_()
    return y + 1


def inputs():
    base = torch.arange(11, 36)
    return base[:22].view(2, 11), base.as_strided((2, 2), (11, 1), 12)


def run(function):
    args = inputs()
    output = function(*args)
    return output


expected = run(forward)
actual = run(torch.compile(forward, backend='aot_eager'))
torch.testing.assert_close(actual, expected)
