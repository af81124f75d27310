# dynamo: str, max, float, autograd, apply, Function with dynamic=true
# ValueError: The argument 'nan' is not comparable.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not comparable' in repr(e) else 125)
import torch


class Step(torch.autograd.Function):

    def forward(context, given, factor):
        context.factor = factor


def forward(r):
    t = Step.apply(None, r)
    value = str(max(float("nan"), r))
    return (0,)


def inputs():
    return (-2.5,)


torch.compile(forward, backend='eager', dynamic=True)(*inputs())
