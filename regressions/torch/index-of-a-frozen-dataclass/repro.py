# dynamo: index, dataclass, object
# NotImplementedError: currently can't reconstruct arbitrary frozen dataclass instances
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 't reconstruct arbitrary frozen dataclass instances' in repr(e) else 125)
import dataclasses
import torch


@dataclasses.dataclass(frozen=True)
class Key:
    a: object
    b: object


def forward():
    key = Key("a", 5)
    n = (key,).index(key)
    return (0,)


def inputs():
    return ()


torch.compile(forward, backend='eager')(*inputs())
