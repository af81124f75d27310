# dynamo or AOT: interpolate
# output[0, 0, 1, 2] is 2, expected 3; 16 of 64 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F


def forward(x):
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def inputs():
    x = torch.tensor([
        [[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [[[9, 10], [11, 12]], [[13, 14], [15, 16]]]
    ], dtype=torch.uint8)
    return (x,)


expected = forward(*inputs())
actual = torch.compile(forward, backend='aot_eager')(*inputs())
torch.testing.assert_close(actual, expected)
