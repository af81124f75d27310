# dynamo: super, classmethod, as_subclass, add, Tensor, is
# output[0] is float32, expected Tagged of float32
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


class Tagged(torch.Tensor):

    @classmethod
    def __torch_function__(cls, called, kinds, arguments=(), keywords=None):
        if called is torch.add:
            return super().__torch_function__(called, kinds, arguments) + 2
        return super().__torch_function__(called, kinds, arguments)


def forward(x):
    t = x
    t13 = torch.add(x, t.as_subclass(Tagged))
    return (t13,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    output = function(*args)
    return type(output[0]).__name__, output[0].dtype


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
