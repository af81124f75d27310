# dynamo: requires_grad_, detach, autograd, apply, Function, setattr
# RuntimeError: An intermediate tensor 'detach' created inside a higher-order op subgraph aliases an input or output, so it was not included in the subgraph outputs. However, it is being used in the ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'so it was not included in' in repr(e) else 125)
import torch


calls = []


class Step(torch.autograd.Function):

    def forward(context, given, factor):
        context.kept = given.detach()
        calls.append(1)
        return given

    def backward(context, gradient):
        return (gradient * context.kept,)


def forward(x):
    t = Step.apply(x, False)
    return (0,)


def inputs():
    x = torch.tensor([1.0]).requires_grad_()
    return (x,)


torch.compile(forward, backend='eager')(*inputs())
