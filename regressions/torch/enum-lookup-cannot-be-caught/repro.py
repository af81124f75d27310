# dynamo: Enum, except
# ValueError: 3 is not a valid Key4
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not a valid' in repr(e) else 125)
import enum
import torch


class Key4(enum.Enum):
    GREEN = 2


def forward():
    try:
        key8 = Key4(3)
    except ValueError:
        pass
    return (0,)


def inputs():
    return ()


torch.compile(forward, backend='eager')(*inputs())
