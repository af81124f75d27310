# dynamo: min with dynamic=true
# ValueError: The argument 'False' is not comparable.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not comparable' in repr(e) else 125)
import torch


def forward(n):
    n7 = n
    value = min(False, n7)
    return (0,)


def inputs():
    return (2,)


torch.compile(forward, backend='eager', dynamic=True)(*inputs())
