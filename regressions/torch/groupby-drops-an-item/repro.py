# dynamo: reversed, range, groupby, comprehension
# output[0] is list of 4, expected list of 5
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import itertools
import torch


def forward(span):
    stream = reversed(span)
    items = [list(run) for _, run in itertools.groupby(stream, lambda n: "ab")]
    return items


def inputs():
    span = range(5)
    return (span,)


def run_(function):
    args = inputs()
    output = function(*args)
    return type(output[0]).__name__, len(output[0])


expected = run_(forward)
actual = run_(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
