# dynamo: disable, copy, compiler, __dict__
# output[0] is dict with keys [], expected dict with keys ['a']
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


@torch.compiler.disable
def uncompiled(value):
    return value


class Object:

    def __init__(self, a):
        self.a = a


def forward():
    return (uncompiled(Object([-3]).__dict__.copy)(),)


def inputs():
    return ()


def run(function):
    args = inputs()
    output = function(*args)
    return type(output[0]).__name__, list(map(str, output[0]))


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
