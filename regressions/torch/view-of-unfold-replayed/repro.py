# dynamo or AOT: unfold, sum, add_, narrow
# AssertionError: incorrect out shape after application of ViewMeta sequence: (1, 2, 1) (actual) vs (2, 1, 1, 1) (expected)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'incorrect out shape after application of' in repr(e) else 125)
import torch


def forward(x, y):
    z = x.unfold(-1, 1, 2)
    if x.sum():
        x.add_(y)
    return z.narrow(-3, 1, 1)


def inputs():
    x = torch.tensor([[[1.0], [2.0]], [[3.0], [4.0]]])
    y = torch.tensor([[[11.0], [12.0]], [[13.0], [14.0]]])
    return x, y


torch.compile(forward, backend='aot_eager')(*inputs())
