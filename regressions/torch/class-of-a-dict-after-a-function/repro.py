# dynamo: update, items, graph_break, autograd, apply, Function
# RuntimeError: getattr_manager on a DictGuardManager is supported only for dict subclasses
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'on a DictGuardManager is supported only' in repr(e) else 125)
import torch


table = {}


class Step(torch.autograd.Function):

    def forward(context, given, factor):
        table.update(table.items())


def forward():
    t = Step.apply(0, -0.0)
    kind = table.__class__
    torch._dynamo.graph_break()
    flag = kind in {}
    return (0,)


def inputs():
    return ()


torch.compile(forward, backend='eager')(*inputs())
