# dynamo: str
# output[1] is '(-2, -3)', expected '[Errno -2] -3'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward(x):
    return -x, str(OSError(-2, -3))


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    output = function(*args)
    return repr(output[1])


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
