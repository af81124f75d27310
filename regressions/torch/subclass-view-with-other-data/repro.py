# dynamo: double, data, as_subclass, setattr, second call, Tensor
# RuntimeError: self.size(-1) must be divisible by 2 to view Float as Double (different element sizes), but got 1
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'to view Float as Double' in repr(e) else 125)
import torch


class Tagged(torch.Tensor):
    pass


def forward(x):
    return (x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    x = x.as_subclass(Tagged)
    x.data = x.double()
    yield (x,)


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)


run(torch.compile(forward, backend='eager'))
