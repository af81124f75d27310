# dynamo or AOT: neg_, permute, add
# AssertionError: incorrect out shape after application of ViewMeta sequence: (3,) (actual) vs (2,) (expected)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'incorrect out shape after application of' in repr(e) else 125)
import torch


def forward(x, y):
    x.neg_()
    return x.permute(0), y + 1


def inputs():
    base = torch.tensor([11.0, 12.0, 13.0])
    return base[1:], base[1:2].view(())


torch.compile(forward, backend='aot_eager')(*inputs())
