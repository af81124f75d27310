# dynamo: format, second call, %=
# AsPythonConstantNotImplementedError: SymNodeVariable() is not a constant
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not a constant' in repr(e) else 125)
import torch


def forward(x, n):
    text = format(n)
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    n = 2
    return x, n


def earlier_calls():
    x, n = inputs()
    n %= 1
    yield (x, n)


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)


run(torch.compile(forward, backend='eager'))
