# dynamo: slice, setitem, __index__
# TypeError: slice indices must be integers or None or have an __index__ method
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'slice indices must be integers or' in repr(e) else 125)
import torch


class Wrapper:

    def __index__(self):
        return 0


def forward():
    items = [1]
    items[slice(Wrapper())] = items
    return (0,)


def inputs():
    return ()


torch.compile(forward, backend='eager')(*inputs())
